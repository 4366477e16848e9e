# The programs, and as a CMake package the modules that a robot links. docs/install.md has the ways.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/level.cmake)

foreach(program grouser grouser-ros2)
  if(NOT TARGET ${program})
    continue()
  elseif(GROUSER_LEVEL)
    grouser_install_by_level(${program} programs ${CMAKE_INSTALL_BINDIR} lib/grouser)
  else()
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} COMPONENT programs)
  endif()
endforeach()
if(GROUSER_LEVEL STREQUAL ".")
  # The machine that gets a package may have an older C++ library than the compiler's.
  find_library(cxx_library libstdc++.so.6 HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  file(REAL_PATH ${cxx_library} cxx_library)
  install(FILES ${cxx_library} RENAME libstdc++.so.6 DESTINATION lib/grouser COMPONENT programs)
endif()
if(GROUSER_LEVEL AND TARGET grouser_python)
  grouser_install_by_level(grouser_python python grouser grouser/lib)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/grouser)
foreach(module base model sim nn control reflex perception runtime)
  set_target_properties(grouser_${module} PROPERTIES EXPORT_NAME ${module})
  install(TARGETS grouser_${module} EXPORT grouserTargets
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/grouser)
  install(DIRECTORY src/${module} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/grouser
          FILES_MATCHING PATTERN *.hpp)
endforeach()
install(EXPORT grouserTargets NAMESPACE grouser:: DESTINATION ${package_dir})
write_basic_package_version_file(grouserConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/grouserConfig.cmake ${PROJECT_BINARY_DIR}/grouserConfigVersion.cmake
        DESTINATION ${package_dir})

install(DIRECTORY docs examples robots DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT manual
        PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT manual)

if(NOT GROUSER_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
endif()
