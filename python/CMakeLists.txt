# The Python package. A wheel always has it. Any other build has it once scripts/python.sh has
# made the tools environment, and leaves it importable from the folder `python` of the build.
set(tools ${PROJECT_SOURCE_DIR}/build/environments/tools)
if(NOT Python_EXECUTABLE AND GROUSER_DEVELOP AND EXISTS ${tools}/bin/python)
  set(Python_EXECUTABLE ${tools}/bin/python CACHE FILEPATH "The Python to build the package for")
endif()
if(NOT Python_EXECUTABLE OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
# Asked of the interpreter: its prefix may also hold other builds of our libraries.
if(NOT pybind11_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_DIR
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(pybind11 3 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(grouser_python MODULE WITH_SOABI ${sources})
target_link_libraries(grouser_python PRIVATE grouser_bags grouser_gym grouser_view pybind11::headers)
target_compile_definitions(grouser_python PRIVATE GROUSER_VERSION="${PROJECT_VERSION}")
# The glue is slow to compile, and the time is spent in the libraries.
target_compile_options(grouser_python PRIVATE -O1)
target_link_options(grouser_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(grouser_python PROPERTIES OUTPUT_NAME _native CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY grouser)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/grouser)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} grouser/*.py grouser/bags)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()
