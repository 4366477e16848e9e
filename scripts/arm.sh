# shellcheck shell=bash
# Cross-compiles for 64-bit Arm.

# Unpacks Arm builds of the libraries under build/, and leaves the system's architectures alone.
fetch_arm_libraries() {
  local root=$PWD/build/aarch64-root package
  local libraries=("${core_libraries[@]}" "${test_libraries[@]}"
    libc6 libgcc-s1 libstdc++6 libbenchmark1debian libchipmunk7 libfmt9 libhwy1 libtomlplusplus3
    cyclonedds-dev libddsc0debian libacl1 libssl3 libiceoryx-{binding-c,hoofs,platform,posh}2)
  [[ -e $root/complete && $(<"$root/complete") == "${libraries[*]}" ]] && return
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State::Lists=$root/lists" -o "Dir::Cache=$root/cache" -o Dir::State::status=/dev/null)
  echo "About to download for arm64 into $root: ${libraries[*]}" >&2
  mkdir -p "$root/lists/partial" "$root/cache"
  "${apt[@]}" update
  (cd "$root/cache" && "${apt[@]}" download "${libraries[@]}")
  for package in "$root"/cache/*.deb; do dpkg-deb --extract "$package" "$root"; done
  echo "${libraries[*]}" >"$root/complete"
}

command_aarch64() {
  install_packages ninja-build qemu-user
  (use_environment arm)
  fetch_arm_libraries
  cmake --preset aarch64 --log-level=WARNING -DGROUSER_DEVELOP=ON >&2
  cmake --build --preset aarch64 >&2
  local emulate=(qemu-aarch64 -L build/aarch64-root)
  # With no task it loads its libraries, says how it is used, and joins no network.
  grep 'which start this program' <("${emulate[@]}" build/aarch64/grouser-ros2 2>&1) >/dev/null
  echo "Built build/aarch64/grouser-ros2." >&2
  # Ten million random ticks take too long under emulation. A filter of your own brings them back.
  local program
  for program in build/aarch64/tests/test_{runtime,perception}; do
    RC_PARAMS=seed=1 "${emulate[@]}" "$program" --gtest_brief=1 \
      --gtest_filter='-RandomTicks.*' "$@"
  done
}
