grouser_tests(gazebo grouser_io)
target_compile_definitions(test_gazebo PRIVATE GROUSER_PROGRAM="$<TARGET_FILE:grouser>")
add_dependencies(test_gazebo grouser)
