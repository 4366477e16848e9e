# shellcheck shell=bash disable=SC2154,SC2119,SC2120
# Builds what is installed elsewhere, and tries each outside the checkout.

command_deb() {
  install_packages "${product_packages[@]}" dpkg-dev file
  cmake --preset release --log-level=WARNING >&2
  cpack --config build/CPackConfig.cmake -B build/packages >&2
}

# Further words go to pip.
command_wheel() (
  install_packages "${product_packages[@]}"
  use_python_alone
  "$python" -m pip wheel --no-build-isolation --no-deps --wheel-dir build/packages \
    -C "cmake.define.GROUSER_LEVELS_DIR=$PWD/build/wheel-levels" "$@" . >&2
)

# Sets `python`. On the PATH, its environment's libraries would hide the system's from CMake.
use_python_alone() {
  (use_environment tools)
  python=$PWD/build/environments/tools/bin/python
}

# The .deb, the wheel, and pip from a git URL, which builds the last commit.
command_packages() {
  install_packages git qemu-user
  rm -f build/packages/grouser*.{deb,whl}
  command_deb
  command_wheel
  use_python_alone
  GROUSER_PACKAGES=$PWD/build/packages "$python" -B -m pytest -v tests/packages "$@"
}
