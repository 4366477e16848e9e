add_library(parsers STATIC fuzz/parsers.cpp)
target_include_directories(parsers PUBLIC . PRIVATE ${LZF_INCLUDE_DIR})
target_compile_definitions(parsers PUBLIC GROUSER_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(parsers PUBLIC grouser_bridge grouser_io PRIVATE grouser_robot_import z ${LZF_LIBRARY})

grouser_tests(fuzz parsers)
set_target_properties(test_fuzz PROPERTIES SOURCES fuzz/parsers_test.cpp)

# Only Clang links it, in the preset `fuzz`.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE parsers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
