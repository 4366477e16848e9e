# ONNX's own package leaves it to its users to find Protobuf.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(ONNX REQUIRED)

grouser_module(onnx grouser_control)
# The messages alone. ONNX's operator library would slow every start of the program.
target_link_libraries(grouser_onnx PRIVATE $<TARGET_NAME_IF_EXISTS:onnx_proto>
                      $<TARGET_NAME_IF_EXISTS:ONNX::onnx_proto> protobuf::libprotobuf)
target_compile_options(grouser_onnx PRIVATE -O1)  # It runs once, on a small graph.
