# shellcheck shell=bash
# The sanitizers, and fuzzing under them.

command_sanitize() { run_tests sanitize "$@"; }

# Clang from conda-forge on the system's libraries. GCC has no fuzzer.
build_with_clang() {
  (use_environment clang)
  GCC_DIR=$(gcc_dir) configure_all "$1"
  cmake --build --preset "$1" >&2
}

command_races() {
  build_with_clang races
  export TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1'
  ctest --preset races --no-tests=error "$@"
}

# Each parser, or those named, for so many seconds. What fails is left in tests/fuzz/found.
command_fuzz() {
  build_with_clang fuzz
  local seconds=${1:-60} parsers=("${@:2}") parser failed=0
  ((${#parsers[@]})) || mapfile -t parsers < <(build/fuzz/fuzzer)
  for parser in "${parsers[@]}"; do
    local corpus=build/fuzz/corpus/$parser
    mkdir -p "$corpus"
    PARSER=$parser CORPUS=$corpus build/fuzz/fuzzer "$corpus" -max_total_time="$seconds" -timeout=10 \
      -artifact_prefix="tests/fuzz/found/$parser-" 2>"$corpus.log" || failed=1
    echo "$parser: $(grep -E '^(Done|SUMMARY)' "$corpus.log")"
  done
  return "$failed"
}
