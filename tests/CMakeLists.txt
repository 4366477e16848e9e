find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests spend their time in the libraries, so their own code is compiled for a quick build.
add_compile_options(-O1)

# One program for each module's folder of tests.
function(grouser_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(test_${name} ${sources})
  target_include_directories(test_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(test_${name} PRIVATE GTest::gmock GTest::gtest_main rapidcheck ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

grouser_tests(runtime grouser_runtime)
grouser_tests(perception grouser_perception grouser_runtime)
# Unlike other tests, these spend their time in their own code, casting rays.
set_source_files_properties(perception/rover.cpp PROPERTIES COMPILE_OPTIONS -O3)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

grouser_tests(nn grouser_nn)
grouser_tests(agents grouser_agents)
grouser_tests(base grouser_base)
grouser_tests(model grouser_model)
grouser_tests(control grouser_control)
grouser_tests(eval grouser_eval)
grouser_tests(learn grouser_learn)
grouser_tests(cli grouser_io)
target_compile_definitions(test_cli PRIVATE GROUSER_PROGRAM="$<TARGET_FILE:grouser>"
                                            GROUSER_SOURCE="${PROJECT_SOURCE_DIR}")
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(test_cli PRIVATE GROUSER_SANITIZED)
endif()
add_dependencies(test_cli product)
grouser_tests(sim chipmunk_reference)
grouser_tests(baselines grouser_eval)

# The example is built twice: here for the linter, and by the test against the installed package.
add_executable(drive_example ../examples/runtime/drive_example.cpp)
target_link_libraries(drive_example PRIVATE grouser_runtime)
set_target_properties(drive_example PROPERTIES EXCLUDE_FROM_ALL ON)
add_test(NAME Package.InstallsAndItsExampleDrives
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                 -DFLAGS=${CMAKE_CXX_FLAGS} -P ${CMAKE_CURRENT_SOURCE_DIR}/package.cmake)
set_tests_properties(Package.InstallsAndItsExampleDrives PROPERTIES
                     PASS_REGULAR_EXPRESSION "0.15 m/s.*driving.*0.00 m/s.*held no_operator")

grouser_tests(reflex grouser_io)

# Two types with one name in different modules would link silently, and violate the one-definition
# rule. In one translation unit they are an error.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*/*.hpp)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
list(JOIN headers "" include_lines)
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "@include_lines@" @ONLY)
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(all_headers PRIVATE grouser_base)
get_directory_property(modules DIRECTORY ${PROJECT_SOURCE_DIR}/src BUILDSYSTEM_TARGETS)
foreach(module IN LISTS modules)
  target_include_directories(all_headers SYSTEM PRIVATE
                             $<TARGET_PROPERTY:${module},INCLUDE_DIRECTORIES>)
endforeach()
set_target_properties(all_headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Folders whose tests need more than a list of modules say so themselves.
file(GLOB suites CONFIGURE_DEPENDS */suite.cmake)
foreach(suite IN LISTS suites)
  include(${suite})
endforeach()

# Tests that need more than Debian's packages are listed as not run where that is missing.
function(disable_tests pattern)
  get_directory_property(tests TESTS)
  list(FILTER tests INCLUDE REGEX ${pattern})
  set_property(TEST ${tests} PROPERTY DISABLED ON)
endfunction()
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/build/environments/tools/bin/python)
  disable_tests(^Dds.AgreesWithRosbags)
endif()
execute_process(COMMAND node --version OUTPUT_VARIABLE node_version ERROR_QUIET)
string(REGEX MATCH [0-9]+ node_version "${node_version}")
if(NOT node_version GREATER_EQUAL 26)
  disable_tests(^Web[.])
endif()
