# find_package(grouser) gives grouser::runtime and grouser::perception.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(nlohmann_json)
find_dependency(Threads)
find_dependency(tomlplusplus)
include(${CMAKE_CURRENT_LIST_DIR}/grouserTargets.cmake)
