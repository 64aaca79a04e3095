"""Each way to depend on quell, and the flags that users build with."""

import os
import shutil

from commands import ROOT, STRICT, committed, run

# A subproject may look for nothing but Eigen.
ONLY_EIGEN = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
    for name in ("Boost", "Catch2", "CLI11", "nlohmann_json", "PkgConfig", "benchmark")
]
# Debian has Eigen's headers but not its project. These are the targets that the project defines.
EIGEN_PROJECT = """
add_library(eigen INTERFACE)
add_library(Eigen3::Eigen ALIAS eigen)
target_include_directories(eigen INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
"""


def build_and_run(consumer, *options):
    build = consumer / "build"
    run("cmake", "-S", consumer, "-B", build, *options)
    log = run("cmake", "--build", build)
    assert log.count("Building CXX") == 1
    run(build / "consumer")


def test_find_package_on_a_moved_install_with_fast_math(consumer, installed):
    build_and_run(consumer, f"-DCMAKE_PREFIX_PATH={installed}", "-DCMAKE_CXX_FLAGS=-O2 -march=native -ffast-math")


def test_add_subdirectory_with_strict_warnings(consumer):
    flags = " ".join(["-O2", *STRICT])
    build_and_run(consumer, f"-DQUELL_FOLDER={ROOT}", f"-DCMAKE_CXX_FLAGS={flags}", *ONLY_EIGEN)


def test_fetch_content_without_exceptions_or_an_installed_eigen(consumer, repository, tmp_path):
    eigen = shutil.copytree("/usr/include/eigen3", tmp_path / "eigen")
    (eigen / "CMakeLists.txt").write_text(EIGEN_PROJECT)
    fetched = [f"-DQUELL_REPOSITORY={repository}", f"-DEIGEN_REPOSITORY={committed(eigen)}"]
    flags = ["-DCMAKE_CXX_FLAGS=-fno-exceptions", "-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON"]
    build_and_run(consumer, *fetched, *flags, *ONLY_EIGEN)


def test_pkg_config_with_clang_and_all_those_flags(consumer, installed):
    environment = os.environ | {"PKG_CONFIG_PATH": str(installed / "share/pkgconfig")}
    flags = run("pkg-config", "--cflags", "quell", env=environment).split()
    flags += ["-std=c++20", "-O2", "-ffast-math", "-fno-exceptions", *STRICT]
    run("clang++", *flags, consumer / "main.cpp", "-o", consumer / "consumer")
    run(consumer / "consumer")
