# The tests over DDS use the stand-in too.
add_library(stand_in STATIC bridge/stand_in.cpp perception/rover.cpp)
target_include_directories(stand_in PUBLIC .)
target_link_libraries(stand_in PUBLIC grouser_bridge GTest::gtest)
set_target_properties(stand_in PROPERTIES EXCLUDE_FROM_ALL ON)

grouser_tests(bridge stand_in)
get_target_property(sources test_bridge SOURCES)
list(FILTER sources EXCLUDE REGEX stand_in.cpp)
set_target_properties(test_bridge PROPERTIES SOURCES "${sources}")
target_compile_definitions(test_bridge PRIVATE GROUSER_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(test_bridge PRIVATE -O0)
