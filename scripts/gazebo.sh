# shellcheck shell=bash
# Gazebo, from conda-forge, and the program that steps it. It is optional, since it takes 3 GB.

test_preparations+=(rebuild_gazebo)

has_gazebo() { [[ -d build/environments/gazebo ]]; }

rebuild_gazebo() {
  if has_gazebo && can_use_environment gazebo; then
    build_gazebo
  elif [[ ! -e build/grouser-gazebo ]]; then
    skipped_tests+=("the tests that start Gazebo, which need micromamba and then ./run gazebo")
  fi
}

# In a subshell, since that environment's programs would hide the system's.
build_gazebo() (
  local cmake compiler
  cmake=$(command -v cmake)
  compiler=$(command -v g++)
  use_environment gazebo
  "$cmake" -S apps/gazebo -B build/gazebo -G Ninja --log-level=WARNING -Wno-author \
    -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$(realpath build/environments/gazebo)" \
    -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD/build" >&2
  "$cmake" --build build/gazebo >&2
)

add_gazebo() {
  command_build
  build_gazebo
}

command_gazebo-experiments() {
  add_gazebo
  use_environment tools
  python bench/gazebo.py
}

# With further words, runs Gazebo's own program: ./run gazebo sim worlds/rubble.sdf
command_gazebo() {
  if (($#)); then
    use_environment gazebo
    exec micromamba run -p "$PWD/build/environments/gazebo" gz "$@"
  fi
  add_gazebo
}
