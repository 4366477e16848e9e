# The width of a register is a constant of the headers, so a package holds a whole build for each
# level of processor. In such a build, GROUSER_LEVEL is the folder for its code: "." for the oldest
# processor, and for the others a folder that glibc's loader prefers wherever it can run.

# Installs the code of a program or a module as a library. The build for the oldest processor also
# installs, in the target's place, an empty shell that needs that library.
function(grouser_install_by_level target component shell_dir code_dir)
  target_compile_options(${target} PRIVATE -fPIC)
  add_library(${target}_code SHARED $<TARGET_OBJECTS:${target}>)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  target_link_libraries(${target}_code PRIVATE ${libraries})
  target_link_options(${target}_code PRIVATE LINKER:--exclude-libs,ALL,-Bsymbolic-functions)
  set_target_properties(${target}_code PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target}_code DESTINATION ${code_dir}/${GROUSER_LEVEL} COMPONENT ${component})
  if(NOT GROUSER_LEVEL STREQUAL ".")
    return()
  endif()

  file(CONFIGURE OUTPUT empty.cpp CONTENT "\n")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(${target}_shell ${PROJECT_BINARY_DIR}/empty.cpp)
    set_target_properties(${target}_shell PROPERTIES OUTPUT_NAME ${target})
    # It needs the C++ library too, so that the one beside its code is loaded.
    target_link_options(${target}_shell PRIVATE LINKER:--no-as-needed)
  else()
    add_library(${target}_shell MODULE ${PROJECT_BINARY_DIR}/empty.cpp)
    get_target_property(name ${target} OUTPUT_NAME)
    get_target_property(suffix ${target} SUFFIX)
    set_target_properties(${target}_shell PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX ${suffix})
    # An interpreter may bring a newer C++ library, which must be the one that is loaded.
    target_link_options(${target}_shell PRIVATE -nostdlib LINKER:--no-as-needed)
  endif()
  target_link_libraries(${target}_shell PRIVATE ${target}_code)
  cmake_path(RELATIVE_PATH code_dir BASE_DIRECTORY ${shell_dir} OUTPUT_VARIABLE to_code)
  set_target_properties(${target}_shell PROPERTIES INSTALL_RPATH $ORIGIN/${to_code}
                        RUNTIME_OUTPUT_DIRECTORY shells LIBRARY_OUTPUT_DIRECTORY shells)
  install(TARGETS ${target}_shell DESTINATION ${shell_dir} COMPONENT ${component})
endfunction()
