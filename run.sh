#!/usr/bin/env bash
# Installs what is missing, builds, and runs one job.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=cmake/needs.sh
source "$root/cmake/needs.sh"

usage() {
  cat <<'END'
Usage: ./run.sh JOB
  demo                     denoise a few seconds of speech; the program is then build/bin/quell
  test                     build everything and run the tests
  package                  make a .deb and a tarball for any CPU of this architecture
  benchmark [NOISY.wav]    time quell beside its peers (docs/speed.md)
  evaluate DATA [--quick]  measure quality and rewrite the tables of docs/ (docs/evaluation.md)
END
}

# build PRESET [CMAKE_OPTION...] [-- TARGET...]
build() {
  local preset=$1 options=()
  shift
  while (($# > 0)) && [[ $1 != -- ]]; do options+=("$1") && shift; done
  (cd "$root" && cmake --preset "$preset" --log-level=WARNING "${options[@]}" >/dev/null &&
    cmake --build --preset "$preset" --parallel "$(getconf _NPROCESSORS_ONLN)" ${1:+--target} "${@:2}")
}

job=${1:-}
shift || true
case $job in
  demo)
    need "${build_packages[@]}"
    build native -DBUILD_TESTING=OFF -- quell_program quell_ladspa
    "$root/examples/demo/demo.sh" "$root/build/bin/quell" "$root/build/demo"
    ;;
  test)
    need "${build_packages[@]}" "${test_packages[@]}"
    build native -DBUILD_TESTING=ON
    ctest --test-dir "$root/build" --output-on-failure --parallel "$(getconf _NPROCESSORS_ONLN)" "$@"
    ;;
  package)
    need "${build_packages[@]}" dpkg-dev file
    build portable -- quell_program quell_ladspa
    (cd "$root/build-portable" && cpack)
    ;;
  benchmark)
    need "${build_packages[@]}" "${peer_packages[@]}" ffmpeg sox time
    build native -DBUILD_TESTING=OFF -DQUELL_BUILD_BENCHMARKS=ON -- quell_program benchmarks
    python3 "$root/tests/benchmarks/report.py" "$root/build" "$@"
    ;;
  evaluate)
    need "${build_packages[@]}" "${peer_packages[@]}" ffmpeg pocketsphinx-testdata
    build native -DBUILD_TESTING=OFF -DQUELL_BUILD_BENCHMARKS=ON -- quell_bridge
    python_environment "$root/build/evaluation/venv" "$root/tests/evaluation/requirements.txt"
    "$root/build/evaluation/venv/bin/python" "$root/tests/evaluation/evaluate.py" --build "$root/build" "$@"
    ;;
  -h | --help | help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
