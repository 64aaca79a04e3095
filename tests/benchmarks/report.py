"""Measures speed and size, and rewrites their tables in docs/. Start it with ./run.sh benchmark."""

import argparse
import pathlib
import platform
import re
import tempfile
import time

import builds
import library
import programs
import quell
from bench import Bench
from pages import Pages
from toolchains import ROOT, run

MAIN = [library.peers, library.sets, library.interfaces, library.meter, library.memory, programs.program]
MORE = [programs.formats, programs.scale, programs.packages, builds.compiling, builds.platforms]
SECTIONS = {section.__name__: [section] for section in (*MAIN, *MORE, builds.budgets)} | {"all": MAIN + MORE}


def describe_machine(pages):
    model = re.search(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    row = [model[1] if model else platform.machine(), quell.instruction_set(), run("g++", "-dumpfullversion").strip()]
    pages.table("machine", ["CPU", "Instruction set", "g++"], [row])


def main():
    parser = argparse.ArgumentParser(prog="./run.sh benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of: {', '.join(SECTIONS)}")
    parser.add_argument("--audio", type=pathlib.Path, help="a noisy recording, in place of the demo's speech")
    parser.add_argument("--docs", type=pathlib.Path, default=ROOT / "docs", help="the folder of pages to rewrite")
    parser.add_argument("--build", type=pathlib.Path, default=ROOT / "build", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(
                f"there is no section '{name}'; there are {', '.join(SECTIONS)}. Name a recording with --audio"
            )

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build.resolve(), pathlib.Path(folder), Pages(arguments.docs))
        bench.prepare_audio(arguments.audio)
        describe_machine(bench.pages)
        for section in [section for name in arguments.sections for section in SECTIONS[name]] or MAIN:
            start = time.perf_counter()
            section(bench)
            print(f"The section {section.__name__} took {time.perf_counter() - start:.0f} s.\n", flush=True)


if __name__ == "__main__":
    main()
