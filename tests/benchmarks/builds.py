"""The sections that build something to measure it."""

import json

import instruction_counts
from bench import children_cpu_s
from toolchains import CORTEX_M7, HERE, SSE2, WEBASSEMBLY, build_firmware, run, write_noisy_speech

OWN_CHAIN = """quell::FrameLayout layout({.sample_rate = 16000});
    quell::Stream(layout, quell::MinimumStatistics<float>(layout) | quell::WmmSnr<float>(layout) |
                          quell::WienerGain<float>(layout)).process({samples, count}, {samples, count});"""
FILES = {
    "`Denoiser<float>`": (
        "quell.hpp",
        "quell::Denoiser<float>({.sample_rate = 16000}).process({samples, count}, {samples, count});",
    ),
    "A chain of three stages": ("quell.hpp", OWN_CHAIN),
    "The C library": (
        "quell.h",
        "const quell_options options = quell_default_options(16000); quell_denoise(&options, samples, samples, count);",
    ),
}


def flash_kb(size_program, path):
    code, data = run(size_program, path).splitlines()[1].split()[:2]
    return (int(code) + int(data)) / 1000


def compiling(bench):
    times, sizes, output = {}, {}, bench.folder / "compiled.o"
    for title, (header, body) in FILES.items():
        source = f"#include <quell/{header}>\nvoid use(float* samples, size_t count) {{ {body} }}"
        start = children_cpu_s()
        run("g++", *SSE2.header_flags, "-march=native", "-c", "-xc++", "-", "-o", output, input=source)
        times[title], sizes[title] = [children_cpu_s() - start], [flash_kb("size", output)]
    bench.table("compile time", ["A file that uses", "Seconds"], times, 2)
    bench.table("object size", ["A file that uses", "kB"], sizes, 1)


def platforms(bench):
    write_noisy_speech(bench.folder)
    jobs = {chain: chain.build(bench.folder, HERE / "job.cpp", *chain.header_flags) for chain in (WEBASSEMBLY, SSE2)}
    times = [[float(chain.run(job).split()[1]) for chain, job in jobs.items()] for _ in range(3)]
    wasm, native = map(min, zip(*times, strict=True))
    bench.table("webassembly", ["Method", "Time over native SSE2"], {"`default`, 16 kHz": [wasm / native]}, 2)

    empty_kb = flash_kb("arm-none-eabi-size", build_firmware(bench.folder, None))
    rows = {}
    for method in ("default", "statistical"):
        firmware = build_firmware(bench.folder, method)
        state, stack = (int(figure) / 1000 for figure in CORTEX_M7.run(firmware).split())
        rows[f"`{method}`"] = [flash_kb("arm-none-eabi-size", firmware) - empty_kb, state, stack]
    bench.table("cortex-m7", ["kB", "Flash", "RAM: state and tables", "RAM: stack"], rows)


def budgets(bench):
    program = instruction_counts.build(bench.folder)
    renewed = {case: round(1.1 * instruction_counts.thousands(program, case)) for case in instruction_counts.budgets()}
    instruction_counts.BUDGETS.write_text(json.dumps(renewed, indent=2) + "\n")
    print(renewed)
