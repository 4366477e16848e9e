# Not through Cyclone's own CMake package, which needs its plug-ins and tools for the target too.
find_path(CYCLONEDDS_INCLUDE_DIR dds/dds.h)
find_path(CYCLONEDDS_FEATURES_DIR dds/features.h)  # Debian keeps it by architecture.
find_library(CYCLONEDDS_LIBRARY ddsc)
if(NOT CYCLONEDDS_INCLUDE_DIR OR NOT CYCLONEDDS_LIBRARY)
  message(WARNING "Cyclone DDS 0.10 was not found, so grouser-ros2 is not built.")
  return()
endif()

add_library(grouser_dds STATIC participant.cpp raw_type.cpp)
set_target_properties(grouser_dds PROPERTIES POSITION_INDEPENDENT_CODE ON)  # For the packages.
target_include_directories(grouser_dds PUBLIC .)
target_include_directories(grouser_dds SYSTEM PRIVATE ${CYCLONEDDS_INCLUDE_DIR}
                                                      ${CYCLONEDDS_FEATURES_DIR})
# As Debian built it: the layout of its structs depends on this.
target_compile_definitions(grouser_dds PRIVATE DDS_NDEBUG)
target_link_libraries(grouser_dds PUBLIC grouser_bridge PRIVATE ${CYCLONEDDS_LIBRARY})

# Of src/io it takes only the record, so that building for a robot needs no trainer.
set(io ${PROJECT_SOURCE_DIR}/src/io)
add_executable(grouser-ros2 main.cpp watchdog.cpp ${io}/drive_session.cpp ${io}/record.cpp
                            ${io}/recorder.cpp)
target_link_libraries(grouser-ros2 PRIVATE grouser_dds)
