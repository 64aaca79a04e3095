"""The .deb and the tarball, used from outside the checkout."""

import os
import platform
import re
import shutil

import pytest
from commands import ROOT, run

C_TEST = ROOT / "tests/bindings/c_test.c"
SPEECH = ROOT / "examples/demo/speech.wav"
STRICT_C = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="other architectures have one build")
from_one_package = pytest.mark.parametrize("package", [("tar.gz", "tar -xf {}")], ids=["tar.gz"], indirect=True)


def pkg_config(package, *options):
    [file] = package.rglob("quell-c.pc")
    return run("pkg-config", *options, "quell-c", env=os.environ | {"PKG_CONFIG_PATH": str(file.parent)}).split()


def compile_c(package, source, program, *, static=False):
    [folder] = pkg_config(package, "--variable=libdir")
    libraries = ["-static", *pkg_config(package, "--libs", "--static")] if static else pkg_config(package, "--libs")
    flags = [*STRICT_C, *pkg_config(package, "--cflags"), f'-DQUELL_SPEECH="{SPEECH}"', f"-Wl,-rpath,{folder}"]
    run("gcc", *flags, source, *libraries, "-lm", "-o", program)
    return program


def test_the_demo_runs(package, tmp_path):
    assert (package / "lib/ladspa/quell.so").exists()
    demo = shutil.copytree(ROOT / "examples/demo", tmp_path / "demo")
    report = run(demo / "demo.sh", package / "bin/quell", tmp_path / "out", cwd=tmp_path)
    assert float(report.split("improvement of ")[1].split()[0]) > 4


@pytest.mark.parametrize("static", [False, True])
def test_c_by_pkg_config(package, tmp_path, static):
    run(compile_c(package, C_TEST, tmp_path / "program", static=static))


@pytest.mark.parametrize("target", ["c", "c_static"])
def test_c_by_cmake_with_no_eigen_and_no_cxx(package, tmp_path, target):
    shutil.copy(C_TEST, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(consumer LANGUAGES C)
        find_package(quell 0.2 REQUIRED)
        add_executable(consumer c_test.c)
        target_compile_definitions(consumer PRIVATE QUELL_SPEECH="{SPEECH}")
        target_link_libraries(consumer PRIVATE quell::{target} m)
    """)
    options = [f"-DCMAKE_PREFIX_PATH={package}", "-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON"]
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", *options)
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build/consumer")


@from_one_package
def test_the_c_in_the_manual_runs(package, tmp_path):
    blocks = re.findall(r"```c\n(.*?)```", (ROOT / "docs/c.md").read_text(), re.DOTALL)
    body = "".join("{\n" + re.sub("#include.*", "", block) + "}\n" for block in blocks)
    given = "enum { frames = 16000 }; static float input[2 * frames], output[2 * frames];"
    source = tmp_path / "manual.c"
    source.write_text(f"#include <quell/quell.h>\n#include <stdio.h>\n{given}\nint main(void) {{\n{body}}}\n")
    assert len(blocks) >= 3
    run(compile_c(package, source, tmp_path / "manual"))


def test_the_library_exports_its_header_and_needs_only_the_cxx_runtime(package):
    [library] = package.rglob("libquell.so")
    declared = re.findall(r"^QUELL_API .*?(quell_\w+)\(", (package / "include/quell/quell.h").read_text(), re.MULTILINE)
    assert sorted(run("nm", "-D", "--defined-only", "--just-symbols", library).split()) == sorted(declared)
    needed = re.findall(r"NEEDED +([^.]+)", run("objdump", "-p", library))
    assert {name for name in needed if not name.startswith("ld-")} <= {"libstdc++", "libgcc_s", "libm", "libc"}


@on_x86
@from_one_package
def test_each_build_shows_the_linker_one_symbol(package):
    [archive] = package.rglob("libquell.a")
    symbols = run("nm", "--print-file-name", "--extern-only", "--defined-only", archive)
    for build in ("sse2", "avx2", "avx512"):
        assert re.findall(rf":{build}\.o:\w+ \w (.*)", symbols) == [f"quell_build_{build}"]


@on_x86
@from_one_package
@pytest.mark.parametrize(("cpu", "build"), [("Nehalem", "sse2"), ("Haswell", "avx2")])
def test_c_on_an_older_cpu(package, tmp_path, cpu, build):
    run("qemu-x86_64", "-cpu", cpu, compile_c(package, C_TEST, tmp_path / "program"), build)


@on_x86
@from_one_package
def test_the_program_and_the_plugin_on_a_cpu_without_avx(package, tmp_path):
    nehalem = ["qemu-x86_64", "-cpu", "Nehalem"]
    run(*nehalem, package / "bin/quell", "denoise", SPEECH, tmp_path / "a.wav", "--plot", tmp_path / "a.svg")
    assert "ok" in run(*nehalem, package / "bin/quell", "snr", SPEECH)
    plugin = package / "lib/ladspa/quell.so"
    run(*nehalem, shutil.which("applyplugin"), SPEECH, tmp_path / "b.wav", plugin, "quell_mono", 18)
