add_subdirectory(ros2)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(grouser ${sources})
target_compile_definitions(grouser PRIVATE GROUSER_VERSION="${PROJECT_VERSION}")
target_link_libraries(grouser PRIVATE grouser_onnx grouser_robot_import grouser_view CLI11::CLI11)
# Parsing flags is not worth much of the optimiser's time. At -O0, though, the whole program would
# link this target's copies of std::string and the like.
target_compile_options(grouser PRIVATE -O1)
