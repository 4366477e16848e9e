# Each of these moves into a network namespace of its own before it starts DDS.
if(NOT TARGET grouser-ros2)
  return()
endif()

add_executable(test_ros2 ros2/dds_test.cpp)
add_executable(bench_ros2 ros2/latency_bench.cpp)
foreach(program test_ros2 bench_ros2)
  target_link_libraries(${program} PRIVATE stand_in grouser_dds GTest::gmock)
  target_compile_definitions(${program} PRIVATE GROUSER_PROGRAM="$<TARGET_FILE:grouser>")
  add_dependencies(${program} grouser grouser-ros2)
endforeach()
target_link_libraries(test_ros2 PRIVATE GTest::gtest_main)
gtest_discover_tests(test_ros2 DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

add_executable(wire_probe ros2/wire_probe.cpp)
target_link_libraries(wire_probe PRIVATE grouser_base)
add_executable(fast_dds_peer ros2/fast_dds_peer.cpp)
target_link_libraries(fast_dds_peer PRIVATE fastrtps fastcdr)
foreach(program test_ros2 wire_probe fast_dds_peer)
  target_include_directories(${program} PRIVATE .)
  target_compile_options(${program} PRIVATE -O0)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

add_test(NAME Dds.AgreesWithRosbagsAndFastDds
         COMMAND wire_probe isolated ${PROJECT_SOURCE_DIR}/build/environments/tools/bin/python -B
                 -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/ros2/against_rosbags.py)
set_tests_properties(Dds.AgreesWithRosbagsAndFastDds PROPERTIES
                     ENVIRONMENT GROUSER_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 TIMEOUT 300)
