# A project of its own, since it sees Gazebo's libraries and none of the system's.
cmake_minimum_required(VERSION 4.4)
project(grouser_gazebo LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(gz-sim REQUIRED)
find_package(gz-common REQUIRED COMPONENTS graphics)
find_package(embree 4 REQUIRED)

add_executable(grouser-gazebo main.cpp rays.cpp)
target_compile_options(grouser-gazebo PRIVATE -O1 -Wall -Wextra)
target_include_directories(grouser-gazebo PRIVATE ../../src)
# Gazebo needs the C++ library that it came with.
target_link_directories(grouser-gazebo PRIVATE ${CMAKE_PREFIX_PATH}/lib)
target_link_libraries(grouser-gazebo PRIVATE gz-sim::core gz-common::graphics embree)
install(TARGETS grouser-gazebo)
