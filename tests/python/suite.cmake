# An interpreter that was built without the sanitizers cannot load a module that has them.
if(NOT TARGET grouser_python OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()
file(GLOB files CONFIGURE_DEPENDS python/test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q ${file})
  set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT
      "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GROUSER_PROGRAM=$<TARGET_FILE:grouser>")
endforeach()
