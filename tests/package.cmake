# Installs the build into a scratch folder. There the program trains and drives, and the example
# is built against the library and run.
set(scratch ${BUILD}/package-test)
file(REMOVE_RECURSE ${scratch})
file(WRITE ${scratch}/line.json [[{"t": 0, "speed": 0.1, "pitch": 0, "flippers": [0, 0, 0, 0]}]])
function(step)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${scratch} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
step(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/prefix)

set(grouser ${scratch}/prefix/bin/grouser)
step(${grouser} train --steps 1 --validation-episodes 8 --reflex-samples 0 --threads 1 --out run)
step(${grouser} drive run/policy.json --robot nubot --stdio --record none
     INPUT_FILE ${scratch}/line.json)
step(${grouser} export default --onnx default.onnx)

set(ENV{CMAKE_PREFIX_PATH} ${scratch}/prefix)
step(${CMAKE_COMMAND} -S ${SOURCE}/examples/runtime -B example -G Ninja -DCMAKE_CXX_FLAGS=${FLAGS})
step(${CMAKE_COMMAND} --build example)
step(${scratch}/example/drive_example)
