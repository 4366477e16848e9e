# shellcheck shell=bash
# Installs Debian packages, and environments from conda-forge.

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here. Grouser needs your system's equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "About to install with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Where Clang finds the C++ library of the GCC that builds Grouser, which may not be the system's.
gcc_dir() { dirname "$("${CXX:-g++}" -print-libgcc-file-name)"; }

is_environment_current() { cmp -s "environments/$1.txt" "build/environments/$1/installed.txt"; }

# Whether use_environment can succeed.
can_use_environment() { is_environment_current "$1" || command -v micromamba >/dev/null; }

# Puts the programs of environments/NAME.txt on the PATH, installing them under build/ if need be.
use_environment() {
  local list=environments/$1.txt prefix=$PWD/build/environments/$1
  if ! is_environment_current "$1"; then
    if ! command -v micromamba >/dev/null; then
      echo "This command needs micromamba on the PATH, to install $list from conda-forge." >&2
      exit 2
    fi
    echo "About to install from conda-forge into $prefix: $(xargs <"$list")" >&2
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge -f "$list" >&2
    cp "$list" "$prefix/installed.txt"
  fi
  PATH=$prefix/bin:$PATH
}
