# shellcheck shell=bash
# Formatters, linters and type checkers.

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# In a subshell, since only clang-tidy is wanted of that environment. Debian's takes three times as long.
lint_cpp() (
  tracked '*.cpp' '*.hpp' | xargs -0 clang-format-22 --dry-run --Werror
  use_environment tidy
  # The compiler's own warnings are the build's business.
  local tidy=(run-clang-tidy -quiet -hide-progress -extra-arg=-w
    -extra-arg="--gcc-install-dir=$(gcc_dir)" -config-file .clang-tidy -p)
  "${tidy[@]}" build
  if has_gazebo; then "${tidy[@]}" build/gazebo; fi
)

lint_python() {
  ruff format --check
  ruff check
  mypy
}

lint_shell() { shellcheck run .ci/run scripts/*.sh; }

# Runs every function named lint_*, or those of the languages given.
command_lint() {
  install_packages clang-format-22 git shellcheck
  configure_all release
  use_environment tools
  local linter linters=("${@/#/lint_}")
  (($#)) || mapfile -t linters < <(compgen -A function lint_)
  for linter in "${linters[@]}"; do "$linter"; done
}
