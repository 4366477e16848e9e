# shellcheck shell=bash
# The Python package, and the export to ONNX.

product_packages+=(libonnx-dev libprotobuf-dev)
test_preparations+=(prepare_python)

# python/CMakeLists.txt looks for the environment by itself. On the PATH, its libraries would hide
# the system's from CMake. Debian 12's pybind11 and NumPy are too old, and it has no Gymnasium.
prepare_python() {
  if can_use_environment tools; then
    (use_environment tools)
  elif [[ ! -e build/environments/tools/bin/python ]]; then
    skipped_tests+=("Python.* and Dds.AgreesWithRosbagsAndFastDds, which need micromamba on the PATH")
  fi
}
