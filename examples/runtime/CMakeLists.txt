cmake_minimum_required(VERSION 4.4)
project(drive_example LANGUAGES CXX)

find_package(grouser 0.1 REQUIRED)
add_executable(drive_example drive_example.cpp)
target_link_libraries(drive_example PRIVATE grouser::runtime)
