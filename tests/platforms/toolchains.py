"""How to build and run quell on each platform. The tests here and the benchmarks both use it."""

import dataclasses
import os
import pathlib
import shutil
import subprocess
import wave

import numpy as np

HERE = pathlib.Path(__file__).parent
ROOT = HERE.parents[1]
SPEECH = ROOT / "examples/demo/speech.wav"
STRICT = ["-Wall", "-Wextra", "-Werror"]
EMSCRIPTEN = ROOT / "build-tools/emscripten"  # from conda-forge, with Eigen 5; see cmake/needs.sh
CACHE = ["ccache"] if shutil.which("ccache") else []


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1200, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def write_noisy_speech(folder):
    """The demo's input: its speech in white noise at 5 dB."""
    with wave.open(str(SPEECH)) as file:
        speech = np.frombuffer(file.readframes(-1), "<i2") / 32768
    noisy = (speech + np.random.default_rng(1).normal(0, speech.std() / 10**0.25, len(speech))).astype("<f4")
    noisy.tofile(folder / "noisy.f32")
    return noisy


@dataclasses.dataclass(frozen=True)
class Toolchain:
    cxx: str
    cc: str
    flags: tuple = ()
    link_flags: tuple = ()
    cmake: tuple = ("cmake",)
    suffix: str = ""
    runner: tuple = ()
    prefix: pathlib.Path = pathlib.Path("/usr")  # of Eigen, and of any tools that the system lacks

    @property
    def header_flags(self):
        return ["-std=c++20", "-O2", *STRICT, f"-I{ROOT}/include", f"-isystem{self.prefix}/include/eigen3"]

    def call(self, *command, **options):
        (ROOT / "build-tools").mkdir(exist_ok=True)
        wine = {"WINEPREFIX": str(ROOT / "build-tools/wine"), "WINEDEBUG": "-all"}
        return run(*command, env=os.environ | wine | {"PATH": f"{self.prefix}/bin:{os.environ['PATH']}"}, **options)

    def build(self, folder, source, *flags, libraries=()):
        compiler = self.cc if source.suffix == ".c" else self.cxx
        program = folder / (source.stem + self.suffix)
        self.call(*CACHE, compiler, *self.flags, *flags, "-c", source, "-o", folder / "main.o")
        self.call(self.cxx, *self.flags, *self.link_flags, folder / "main.o", *libraries, "-o", program)
        return program

    def build_c_library(self, folder):
        """Returns the prefix that it is installed in."""
        options = ["-DQUELL_BUILD_PROGRAMS=OFF", "-DBUILD_TESTING=OFF", "-DQUELL_BUILD_C=ON"]
        options += ["-DQUELL_WARNINGS_AS_ERRORS=ON", f"-DEigen3_DIR={self.prefix}/share/eigen3/cmake"]
        self.call(*self.cmake, "-S", ROOT, "-B", folder, *options, f"-DCMAKE_CXX_FLAGS={' '.join(self.flags)}")
        self.call("cmake", "--build", folder)
        self.call("cmake", "--install", folder, "--prefix", folder / "installed")
        return folder / "installed"

    def run(self, program):
        return self.call(*self.runner, program, cwd=program.parent)


SSE2 = Toolchain("g++", "gcc")
WINDOWS = Toolchain(
    "x86_64-w64-mingw32-g++-posix",
    "x86_64-w64-mingw32-gcc-posix",
    link_flags=("-static",),
    cmake=(
        "cmake",
        "-DCMAKE_SYSTEM_NAME=Windows",
        "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix",
        "-DCMAKE_SHARED_LINKER_FLAGS=-static",
    ),
    suffix=".exe",
    runner=("wine",),
)
WEBASSEMBLY = Toolchain(
    "em++",
    "emcc",
    flags=("-msimd128", "-msse2", "-fwasm-exceptions"),
    # Linking at -O2 would call conda-forge's wasm-opt, which is too old for its Emscripten.
    link_flags=("-O1", "-sNODERAWFS", "-sALLOW_MEMORY_GROWTH", "-sEXIT_RUNTIME"),
    cmake=("emcmake", "cmake"),
    suffix=".js",
    runner=("node",),
    prefix=EMSCRIPTEN,
)
CORTEX_M7 = Toolchain(
    "arm-none-eabi-g++",
    "arm-none-eabi-gcc",
    flags=(
        *("-mcpu=cortex-m7", "-mfpu=fpv5-d16", "-mfloat-abi=hard", "-fno-exceptions", "-fno-rtti", "-DNDEBUG"),
        *("-ffunction-sections", "-fdata-sections", "-Wno-psabi"),
    ),
    link_flags=(
        "--specs=nano.specs",
        "--specs=rdimon.specs",
        "-Wl,--gc-sections,-u,vectors,--section-start=.vectors=0",
    ),
    suffix=".elf",
    runner=("qemu-system-arm", "-machine", "mps2-an500", "-nodefaults", "-display", "none", "-semihosting", "-kernel"),
)


def build_firmware(folder, method):
    """`method` is "default", "statistical", or None for a program that only copies."""
    defines = [f"-DMETHOD={method.replace('default', 'standard')}"] if method else []
    return CORTEX_M7.build(folder, HERE / "firmware.cpp", *CORTEX_M7.header_flags, "--specs=nano.specs", *defines)
