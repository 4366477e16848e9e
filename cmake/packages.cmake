# What goes to other machines: the .deb and the wheel. Both are the component `portable`, which
# takes nothing from this build, and makes one of its own for each level of processor.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(levels x86-64 x86-64-v3 x86-64-v4)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(levels armv8-a+crypto)
else()
  set(levels ${GROUSER_ARCH})
endif()
set(GROUSER_LEVELS ${levels} CACHE STRING "What a package is for: any -march, then higher levels")
set(GROUSER_LEVELS_DIR ${PROJECT_BINARY_DIR}/levels CACHE PATH "Where a package's builds are made")

set(inherited CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS CMAKE_MAKE_PROGRAM
              CMAKE_PREFIX_PATH CMAKE_TOOLCHAIN_FILE)
if(SKBUILD)
  list(APPEND inherited Python_EXECUTABLE pybind11_DIR)
endif()
set(cache "")
foreach(name IN LISTS inherited)
  if(${name})
    string(APPEND cache "set(${name} [==[${${name}}]==] CACHE STRING \"\" FORCE)\n")
  endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/level_cache.cmake "${cache}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/portable.cmake.in portable.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/portable.cmake COMPONENT portable EXCLUDE_FROM_ALL)
# The wheel's builder has to be given a target.
add_custom_target(nothing)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} grouser portable /)
set(CPACK_PACKAGE_CONTACT "The Grouser project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Shared autonomy for tracked rescue robots")
set(CPACK_PACKAGE_DESCRIPTION
    "A learned policy moves the flippers, and a reflex keeps the robot from falling.")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgcc-s1)  # The compiler's copy has no package.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libhwy-dev, libtomlplusplus-dev, nlohmann-json3-dev")
include(CPack)
