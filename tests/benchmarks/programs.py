"""The sections that time whole commands."""

import os
import shutil
import sys
import time

import numpy as np
from bench import RATE_HEADINGS, by_rate, children_cpu_s
from toolchains import ROOT, run

FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")


def measure(bench, commands, repeats=3, clock=time.perf_counter):
    """For each command, the least seconds on the clock and its peak MB. Each finds an empty folder named out."""
    results = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            shutil.rmtree(bench.folder / "out", ignore_errors=True)
            (bench.folder / "out").mkdir()
            start = clock()
            run("time", "-f", "%M", "-o", "peak", *command, cwd=bench.folder)
            results[name].append((clock() - start, int((bench.folder / "peak").read_text()) / 1000))
    return {name: min(runs) for name, runs in results.items()}


def seconds(bench, commands, repeats=3, **options):
    return {name: result[0] for name, result in measure(bench, commands, repeats, **options).items()}


def program(bench):
    denoise = (bench.build / "bin/quell", "denoise", "long.wav", "out/a.wav")
    commands = {
        "`quell denoise`": denoise,
        "`quell denoise --causal`": (*denoise, "--causal"),
        "`quell denoise --method statistical`": (*denoise, "--method", "statistical"),
        "`ffmpeg -af afftdn`": (*FFMPEG, "-i", "long.wav", "-af", "afftdn", "out/a.wav"),
        "`sox noisered`": ("sox", "long.wav", "out/a.wav", "noisered", "profile", 0.2),
    }

    def at(rate):
        run("sox", bench.long_file(rate, 600), "-n", "trim", 0, 0.2, "noiseprof", bench.folder / "profile")
        return seconds(bench, commands)

    bench.table("program", ["Command", *RATE_HEADINGS], by_rate(at), 2)


def formats(bench):
    wav = bench.long_file(48000, 120)
    picture = ("-f", "lavfi", "-i", "testsrc2=size=320x180:rate=10", "-shortest", "-c:v", "mpeg4")
    rows = {}
    for title, extension in {"FLAC": "flac", "MP3": "mp3", "M4A": "m4a", "MP4 video": "mp4"}.items():
        source, result = f"in.{extension}", f"out/a.{extension}"
        run(*FFMPEG, "-i", wav, *(picture if extension == "mp4" else ()), bench.folder / source)
        ffmpeg = (*FFMPEG, "-i", source, "-c:v", "copy")
        commands = {
            "`quell denoise`": (bench.build / "bin/quell", "denoise", source, result),
            "`ffmpeg -af afftdn`": (*ffmpeg, "-af", "afftdn", result),
            "`ffmpeg`, no filter": (*ffmpeg, result),
        }
        rows[title] = seconds(bench, commands, 2).values()
    bench.table("formats", ["Format", *commands], rows, 2)


def scale(bench):
    quell = bench.build / "bin/quell"
    bench.long_file(16000, 36000)
    commands = {"denoise": (quell, "denoise", "long.wav", "out/a.wav"), "snr": (quell, "snr", "long.wav")}
    rows = {"One file of ten hours": measure(bench, commands, 1)}

    short = bench.long_file(16000, 3)
    (bench.folder / "many").mkdir()
    for i in range(10000):
        shutil.copy(short, bench.folder / f"many/{i}.wav")  # the program would take links for one file
    for jobs in (1, 2):
        commands = {"denoise": (quell, "denoise", "many", "out"), "snr": (quell, "snr", "many")}
        commands = {name: (*command, "--jobs", jobs) for name, command in commands.items()}
        rows[f"10 000 files of 3 s, `--jobs {jobs}`"] = measure(bench, commands, 1)
    shutil.rmtree(bench.folder / "many")

    for i, (table, decimals) in enumerate({"scale seconds": 1, "scale memory": 0}.items()):
        cells = {label: [result[i] for result in results.values()] for label, results in rows.items()}
        bench.table(table, ["Input", "`quell denoise`", "`quell snr`"], cells, decimals)


TIME_DENOISE = """
import numpy, quell, sys, time, timeit
rate = int(sys.argv[1])
samples = numpy.resize(numpy.fromfile(f"{rate}.f32", "f4"), 60 * rate)
print(min(timeit.repeat(lambda: quell.denoise(samples, rate), timer=time.process_time, number=1, repeat=5)))
"""


def packages(bench):
    native, unpacked, wheel = bench.build / "native", bench.folder / "deb", bench.folder / "wheel"
    options = ["-DQUELL_NATIVE=ON", "-DQUELL_INSTRUCTION_SETS=generic", "-DBUILD_TESTING=OFF"]
    options += ["-DQUELL_BUILD_PYTHON=ON", f"-DPython_EXECUTABLE={ROOT}/build-tools/python/bin/python"]
    run("cmake", "-S", ROOT, "-B", native, *options)
    run("cmake", "--build", native, "--parallel", os.cpu_count(), "--target", "quell_program", "_native")
    run(ROOT / "run.sh", "package")
    run("dpkg-deb", "-x", max((ROOT / "build").glob("*.deb"), key=os.path.getmtime), unpacked)
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", wheel, ROOT)

    def python_seconds(folder, rate):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return float(run(sys.executable, "-c", TIME_DENOISE, rate, cwd=bench.folder, env=environment))

    def at(rate):
        bench.long_file(rate, 600)
        commands = {
            prefix: (prefix / "bin/quell", "denoise", "long.wav", "out/a.wav") for prefix in (unpacked / "usr", native)
        }
        packaged, built_here = seconds(bench, commands, 7, clock=children_cpu_s).values()
        python = np.min([[python_seconds(folder, rate) for folder in (wheel, native / "python")] for _ in range(3)], 0)
        return {"The program in the .deb": packaged / built_here, "`denoise` in the wheel": python[0] / python[1]}

    bench.table("packages", ["CPU time over that of a native build", *RATE_HEADINGS], by_rate(at), 2)
