# shellcheck shell=bash
# The pages: what serves them, and what checks and tests them. Building them needs no Node.js.

product_packages+=(libcpp-httplib-dev pkg-config)
command -v chromium >/dev/null || test_packages+=(chromium)
test_preparations+=(prepare_web)

# Debian 12's own Node.js is too old.
prepare_web() {
  if [[ $(node --version 2>/dev/null) =~ ^v([0-9]+) ]] && ((BASH_REMATCH[1] >= 26)); then
    install_web_packages
  else
    skipped_tests+=("Web.*, which need Node.js 26 on the PATH")
  fi
}

install_web_packages() {
  cmp -s web/package.json web/node_modules/installed.json && return
  echo "About to install the packages of web/package.json from npm into web/node_modules" >&2
  (cd web && npm install --engine-strict --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  cp web/package.json web/node_modules/installed.json
}

lint_web() {
  install_web_packages
  (cd web && npm run --silent lint)
}

# Makes the pictures of the README and docs/report.md again.
command_pictures() {
  command_build
  command -v chromium >/dev/null || install_packages chromium
  install_packages fonts-inter
  install_web_packages
  GROUSER_PROGRAM=$PWD/build/grouser node web/test/pictures.js docs/images
}
