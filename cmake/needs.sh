# shellcheck shell=bash
# What run.sh and .ci/run need from Debian or Ubuntu, and how they get it. Source it.

# shellcheck disable=SC2034
{
  build_packages=(g++ make cmake pkg-config libeigen3-dev libboost-dev libsndfile1-dev libcli11-dev
    nlohmann-json3-dev libstb-dev ladspa-sdk)
  test_packages=(catch2 python3-pytest python3-numpy python3-soundfile ffmpeg sox time)
  peer_packages=(libbenchmark-dev libspeexdsp-dev libwebrtc-audio-processing-dev)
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

# python_environment FOLDER REQUIREMENTS_FILE
python_environment() {
  cmp -s "$2" "$1/requirements.txt" && return
  need python3-venv python3-dev
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2"
  cp "$2" "$1/requirements.txt"
}
