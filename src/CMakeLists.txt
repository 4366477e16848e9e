include(../cmake/embed.cmake)

# A module is a folder, and may use only the modules that it names.
function(grouser_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(grouser_${name} STATIC ${sources})
  target_include_directories(grouser_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_link_libraries(grouser_${name} PUBLIC ${ARGN})
  # The Python module links these too. The option keeps calls within a file as cheap as before.
  set_target_properties(grouser_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(grouser_${name} PRIVATE -fno-semantic-interposition)
endfunction()

grouser_module(base fmt::fmt hwy::hwy nlohmann_json::nlohmann_json)
target_link_libraries(grouser_base PRIVATE Threads::Threads tomlplusplus::tomlplusplus)
# The width of a register is part of the headers, so whoever includes them compiles for the same
# processor. Highway would drop to SSSE3 on one that is not said to have the AES instructions.
target_compile_features(grouser_base PUBLIC cxx_std_23)
target_compile_options(grouser_base PUBLIC -march=${GROUSER_ARCH})
# GCC would copy a struct of registers in 16-byte pieces, and the next load of one would stall.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(grouser_base PUBLIC $<$<CXX_COMPILER_ID:GNU>:-mmove-max=512>)
else()
  # On Arm a register has a constructor that sets nothing, and GCC may drop the zeros of `Lanes{}`.
  target_compile_options(grouser_base PUBLIC $<$<CXX_COMPILER_ID:GNU>:-flifetime-dse=1>)
endif()
target_compile_definitions(grouser_base PUBLIC HWY_DISABLE_PCLMUL_AES HWY_COMPILE_ONLY_STATIC)
grouser_module(model grouser_base)
grouser_embed(grouser_model built_in_robots ${PROJECT_SOURCE_DIR}/robots/*.toml)
grouser_module(sim grouser_model)
grouser_module(nn grouser_base)
grouser_module(control grouser_model grouser_nn)
grouser_embed(grouser_control built_in_policies ${PROJECT_SOURCE_DIR}/policies/*.json)
grouser_module(reflex grouser_control grouser_sim)
grouser_embed(grouser_reflex built_in_reflexes ${PROJECT_SOURCE_DIR}/reflexes/*.json)
grouser_module(runtime grouser_reflex)
grouser_module(eval grouser_runtime)
grouser_module(agents grouser_nn)
target_link_libraries(grouser_agents PRIVATE Eigen3::Eigen)
grouser_module(learn grouser_agents grouser_eval)
grouser_module(io grouser_learn)
grouser_module(perception grouser_control)

# Modules at the edges say for themselves which outside libraries they need.
file(GLOB edge_modules CONFIGURE_DEPENDS */module.cmake)
if(CMAKE_CROSSCOMPILING)
  list(FILTER edge_modules INCLUDE REGEX /bridge/module.cmake$)  # The only one that a robot needs.
endif()
foreach(module IN LISTS edge_modules)
  include(${module})
endforeach()
