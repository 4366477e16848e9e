find_package(assimp REQUIRED)
find_package(tinyxml2 CONFIG REQUIRED)
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

grouser_module(import grouser_perception)
target_include_directories(grouser_import SYSTEM PRIVATE ${LZF_INCLUDE_DIR} ${STB_INCLUDE_DIR})
target_link_libraries(grouser_import PRIVATE assimp::assimp tinyxml2::tinyxml2 ${LZF_LIBRARY})

grouser_module(robot_import grouser_import)
target_link_libraries(grouser_robot_import PRIVATE tinyxml2::tinyxml2)
# It runs once, on a few hundred shapes.
target_compile_options(grouser_robot_import PRIVATE -O1)
