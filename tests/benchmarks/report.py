"""Prints the tables of docs/speed.md. Start it with ./run.sh benchmark."""

import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import time

ROOT = pathlib.Path(__file__).parents[2]
RATES = (16000, 48000)
HEADLINE = "^(speexdsp|webrtc_suppressor|default|wmm|dd-lsa|estimate_snr default)/"


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)


def print_table(header, rows):
    for cells in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def prepare_audio(folder, source):
    """At each rate: a few seconds as raw floats and as WAV."""
    speech, pink = source or ROOT / "examples/demo/speech.wav", folder / "pink.wav"
    for rate in RATES:
        wav = folder / f"{rate}.wav"
        run("sox", "-R", speech, "-r", rate, "-c", 1, "-b", 16, wav, "trim", 0, 30)
        if not source:
            run("sox", "-R", wav, pink, "synth", "pinknoise", "vol", 0.1)
            run("sox", "-R", "-m", wav, pink, folder / "mixed.wav")
            (folder / "mixed.wav").replace(wav)
        run("sox", wav, folder / f"{rate}.f32")


def microseconds(program, folder, pattern):
    """Per second of audio, for each benchmark: the best of several repeats, which run in a random order."""
    options = ["format=json", "repetitions=15", "enable_random_interleaving=true", "min_time=0.03", f"filter={pattern}"]
    output = run(program, *(f"--benchmark_{option}" for option in options), env={"QUELL_AUDIO": folder}).stdout
    best = {}
    for result in json.loads(output)["benchmarks"]:
        if result["run_type"] == "iteration":
            value = result.get("ratio") or result["cpu_time"] / 1000 / result["audio_s"]
            best[result["name"]] = min(value, best.get(result["name"], value))
    return best


def report_library(build, folder):
    rows = []
    for program in sorted((build / "benchmarks").glob("speed-*")):
        times = microseconds(program, folder, HEADLINE)
        for rate in RATES:
            ours, speex, webrtc = (times[f"{name}/{rate}"] for name in ("default", "speexdsp", "webrtc_suppressor"))
            wmm, baseline, meter = (times[f"{name}/{rate}"] for name in ("wmm", "dd-lsa", "estimate_snr default"))
            cells = [f"{ours:.0f}", f"{speex:.0f}", f"{speex / ours:.1f}x", f"{webrtc:.0f}", f"{webrtc / ours:.1f}x"]
            cells += [f"{wmm:.0f}", f"{baseline:.0f}", f"{wmm / baseline:.2f}", f"{meter:.0f}"]
            rows.append([f"`{program.name.removeprefix('speed-')}`, {rate // 1000} kHz", *cells])
    peers = ["speexdsp", "ratio", "WebRTC", "ratio"]
    print_table(["`-march`", "`default`", *peers, "`wmm`", "`dd-lsa`", "ratio", "Meter"], rows)

    times = microseconds(build / "benchmarks/speed-native", folder, ".")
    names = sorted({name.split("/")[0] for name in times})
    digits = {"slowest frame": 2}
    rows = [[name, *(f"{times[f'{name}/{rate}']:.{digits.get(name, 0)}f}" for rate in RATES)] for name in names]
    print_table(["Interface", "16 kHz", "48 kHz"], rows)


def seconds_and_megabytes(folder, *command, repeats=3):
    def once():
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out").mkdir()
        start = time.perf_counter()
        run("time", "-f", "%M", "-o", folder / "peak", *command, cwd=folder)
        return time.perf_counter() - start, int((folder / "peak").read_text()) / 1000

    return min(once() for _ in range(repeats))


def report_program(quell, folder):
    rows = []

    def add(name, *command, **options):
        seconds, megabytes = seconds_and_megabytes(folder, *command, **options)
        rows.append([name, f"{seconds:.2f}", f"{megabytes:.0f}"])

    def write_long(rate, seconds):
        run("sox", folder / f"{rate}.wav", folder / "long.wav", "repeat", seconds, "trim", 0, seconds)

    for rate in RATES:
        write_long(rate, 1800)
        run("sox", "long.wav", "-n", "trim", 0, 0.2, "noiseprof", "profile", cwd=folder)
        job = f"30 min at {rate // 1000} kHz: "
        add(job + "`quell denoise`", quell, "denoise", "long.wav", "out/a.wav")
        add(job + "`ffmpeg -af afftdn`", "ffmpeg", "-nostdin", "-i", "long.wav", "-af", "afftdn", "out/a.wav")
        add(job + "`sox noisered`", "sox", "long.wav", "out/a.wav", "noisered", "profile", 0.2)

    write_long(16000, 36000)
    add("Ten hours at 16 kHz: `quell denoise`", quell, "denoise", "long.wav", "out/a.wav", repeats=1)
    add("Ten hours at 16 kHz: `quell snr`", quell, "snr", "long.wav", repeats=1)

    write_long(16000, 3)
    (folder / "many").mkdir()
    for i in range(10000):
        os.link(folder / "long.wav", folder / f"many/{i}.wav")
    for command in (["denoise", "many", "out"], ["snr", "many"]):
        for jobs in (1, 2):
            add(f"10 000 files of 3 s: `quell {command[0]} --jobs {jobs}`", quell, *command, "--jobs", jobs)
    print_table(["Job", "Seconds", "Peak MB"], rows)


def main():
    build = pathlib.Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        prepare_audio(folder, sys.argv[2] if len(sys.argv) > 2 else None)
        report_library(build, folder)
        report_program(build / "bin/quell", folder)


if __name__ == "__main__":
    main()
