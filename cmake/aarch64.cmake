# Cross-compiles for a 64-bit Arm robot computer. `./run aarch64` installs the compiler, and fills
# the root with Debian's libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH project_dir)
set(CMAKE_CXX_COMPILER ${project_dir}/build/environments/arm/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_FIND_ROOT_PATH ${project_dir}/build/aarch64-root)
# The robot's C++ library is older than the compiler's, and its C library is newer.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,--allow-shlib-undefined")
set(CMAKE_SKIP_RPATH ON)
foreach(kind INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_FIND_ROOT_PATH})
