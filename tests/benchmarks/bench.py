"""What the sections of the report share: the audio, the clocks and the page."""

import dataclasses
import json
import os
import pathlib
import resource
import time

import numpy as np
from pages import Pages
from toolchains import SPEECH, run

RATES = (16000, 48000)
RATE_HEADINGS = [f"{rate // 1000} kHz" for rate in RATES]


@dataclasses.dataclass(frozen=True)
class Bench:
    build: pathlib.Path
    folder: pathlib.Path  # temporary
    pages: Pages

    def prepare_audio(self, source):
        """At each rate: a few seconds as WAV and as raw floats."""
        pink, mixed = self.folder / "pink.wav", self.folder / "mixed.wav"
        for rate in RATES:
            wav = self.folder / f"{rate}.wav"
            run("sox", "-R", source or SPEECH, "-r", rate, "-c", 1, "-b", 16, wav, "trim", 0, 30)
            if not source:
                run("sox", "-R", wav, pink, "synth", "pinknoise", "vol", 0.1)
                run("sox", "-R", "-m", wav, pink, mixed)
                mixed.replace(wav)
            run("sox", wav, wav.with_suffix(".f32"))

    def samples(self, rate):
        """Cut to whole blocks of 20 ms."""
        samples = np.fromfile(self.folder / f"{rate}.f32", np.float32)
        return samples[: len(samples) - len(samples) % (rate // 50)]

    def long_file(self, rate, seconds):
        path = self.folder / "long.wav"
        run("sox", self.folder / f"{rate}.wav", path, "repeat", seconds, "trim", 0, seconds)
        return path

    def compiled(self, names, instruction_set="", repeats=15):
        """For each of these benchmarks in C++, its value at each rate: the least of repeats in a random order."""
        options = [f"repetitions={repeats}", "enable_random_interleaving=true", "min_time=0.02", "format=json"]
        options.append(f"filter=^({'|'.join(names)})/")
        environment = os.environ | {"QUELL_AUDIO": str(self.folder), "QUELL_INSTRUCTION_SET": instruction_set}
        output = run(self.build / "bin/benchmarks", *(f"--benchmark_{option}" for option in options), env=environment)
        best = {name: np.full(len(RATES), np.inf) for name in names}
        for result in json.loads(output)["benchmarks"]:
            if result["run_type"] == "iteration":
                name, rate = result["name"].split("/")
                value = result.get("value") or result["cpu_time"] / 1000 / result["audio_s"]
                index = RATES.index(int(rate))
                best[name][index] = min(value, best[name][index])
        return best

    def table(self, name, header, rows, decimals=0):
        """`rows` maps each label to its numbers."""
        cells = [[label, *(f"{value:.{decimals}f}" for value in values)] for label, values in rows.items()]
        self.pages.table(name, header, cells)


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def least_seconds(calls, repeats, clock=time.process_time):
    """The least time that each of a dict of calls takes. They take turns, so that a busy moment hits all alike."""
    best = dict.fromkeys(calls, np.inf)
    for _ in range(repeats):
        for name, call in calls.items():
            start = clock()
            call()
            best[name] = min(best[name], clock() - start)
    return best


def by_rate(measure):
    """From a function of the rate that returns a dict of numbers, a dict of their values at each rate."""
    results = [measure(rate) for rate in RATES]
    return {name: np.array([result[name] for result in results]) for name in results[0]}
