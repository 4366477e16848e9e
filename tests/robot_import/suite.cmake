if(TARGET grouser_robot_import)
  grouser_tests(robot_import grouser_robot_import)
  target_compile_definitions(test_robot_import PRIVATE GROUSER_PROGRAM="$<TARGET_FILE:grouser>"
                                                       ROBOT_FILES="${CMAKE_CURRENT_LIST_DIR}/files")
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_compile_definitions(test_robot_import PRIVATE GROUSER_SANITIZED)
  endif()
  add_dependencies(test_robot_import grouser)
endif()
