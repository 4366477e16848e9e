cmake_minimum_required(VERSION 4.4)
project(grouser VERSION 0.1.0 LANGUAGES CXX)

set(oldest_gcc 16)
if(CMAKE_CROSSCOMPILING)
  set(oldest_gcc 15)  # The newest that conda-forge has for Arm.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is GCC ${CMAKE_CXX_COMPILER_VERSION}; expected "
                      "${oldest_gcc} or later. Set CXX to it, and remove ${PROJECT_BINARY_DIR}.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Unoptimised, nothing here is fast enough" FORCE)
endif()

set(default_arch native)
if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(default_arch armv8-a+crypto)  # Highway 1.0 does not compile without the crypto extension.
endif()
set(GROUSER_ARCH ${default_arch} CACHE STRING "The processor to compile for, as in -march")
option(GROUSER_DEVELOP "Also build the tests and the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and a scanned file joins no unity build.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Headers cost more to compile and to lint than the code that includes them, so a target's files
# share them. The private names of one folder must therefore differ.
option(CMAKE_UNITY_BUILD "Compile several files of a target at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_CXX_FLAGS_RELEASE -O3)  # Assertions stay on: none is in an inner loop.

# No -ffast-math: divergence checks and unknown terrain rely on NaN.
add_compile_options(-Wall -Wextra -Wshadow -Wpedantic -ffp-contract=fast -fno-math-errno -fno-trapping-math)
# These are guesses of the optimiser, which come and go with the processor that it tunes for.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-error=array-bounds;-Wno-error=maybe-uninitialized;-Wno-error=stringop-overflow>")

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

add_subdirectory(src)
add_subdirectory(apps)
add_subdirectory(python)
# What `./run build` makes: the libraries of a robot, and each program whose libraries were found.
add_custom_target(product)
foreach(target grouser_perception grouser grouser-ros2)
  if(TARGET ${target})
    add_dependencies(product ${target})
  endif()
endforeach()
include(cmake/install.cmake)
if(GROUSER_DEVELOP)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
