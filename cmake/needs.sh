# shellcheck shell=bash
# What run.sh and .ci/run need from Debian or Ubuntu, and how they get it. Source it.

# shellcheck disable=SC2034
{
  build_packages=(g++ make cmake pkg-config libeigen3-dev libboost-dev libavformat-dev libavcodec-dev
    libswresample-dev libcli11-dev nlohmann-json3-dev libstb-dev ladspa-sdk)
  test_packages=(catch2 python3-pytest python3-numpy python3-soundfile ffmpeg flac sox strace time)
  peer_packages=(libbenchmark-dev libspeexdsp-dev)
  platform_packages=(g++-mingw-w64-x86-64-posix wine wine64 gcc-arm-none-eabi
    libstdc++-arm-none-eabi-newlib qemu-system-arm)
}

need() {
  if ! command -v dpkg-query apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*"
    return
  fi
  local package missing=() sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# python_environment FOLDER REQUIREMENTS_FILE...
python_environment() {
  local folder=$1 file options=()
  shift
  cat "$@" | cmp -s - "$folder/requirements.txt" && return
  need python3-venv python3-dev
  python3 -m venv "$folder"
  for file in "$@"; do options+=(-r "$file"); done
  "$folder/bin/pip" install --quiet --disable-pip-version-check "${options[@]}"
  cat "$@" >"$folder/requirements.txt"
}

# conda_environment FOLDER PACKAGE...
conda_environment() {
  local folder=$1
  shift
  [[ -e $folder/packages.txt && $(<"$folder/packages.txt") == "$*" ]] && return
  command -v micromamba >/dev/null || { echo "This needs micromamba, for conda-forge's $*." >&2 && return 1; }
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
  echo "$*" >"$folder/packages.txt"
}

# need_platforms TOOLS_FOLDER: for tests/platforms. Debian's Emscripten lacks parts of C++20, and its Eigen 3.4.0 has no
# SIMD for WebAssembly.
need_platforms() {
  need "${platform_packages[@]}"
  conda_environment "$1/emscripten" 'emscripten=4' 'eigen=5'
}

# Several builds compile the same runtime.
if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
fi
