find_package(benchmark REQUIRED)

add_executable(bench_updates updates.cpp)
target_link_libraries(bench_updates PRIVATE grouser_agents benchmark::benchmark_main)
# The reference engine, which the tests use too.
find_library(CHIPMUNK_LIBRARY chipmunk REQUIRED)
add_library(chipmunk_reference STATIC chipmunk/chipmunk_robot.cpp chipmunk/crossing.cpp)
target_include_directories(chipmunk_reference PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(chipmunk_reference PUBLIC grouser_sim ${CHIPMUNK_LIBRARY})

add_executable(bench_simulator simulator.cpp)
target_link_libraries(bench_simulator PRIVATE chipmunk_reference benchmark::benchmark_main)

add_executable(bench_perception perception.cpp)
target_include_directories(bench_perception PRIVATE ${PROJECT_SOURCE_DIR}/tests)  # For the lidar.
target_link_libraries(bench_perception PRIVATE grouser_perception benchmark::benchmark_main)

add_executable(bench_runtime runtime.cpp)
target_link_libraries(bench_runtime PRIVATE grouser_eval)

add_executable(bench_neighbours neighbours.cpp)
target_link_libraries(bench_neighbours PRIVATE grouser_learn)

add_executable(bench_edge_episodes edge_episodes.cpp)
target_include_directories(bench_edge_episodes PRIVATE ${PROJECT_SOURCE_DIR}/tests)  # For the world.
target_link_libraries(bench_edge_episodes PRIVATE grouser_runtime)
