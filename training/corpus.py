"""Folders of audio, as clips at the network's rate that can be drawn at random."""

import collections
import dataclasses
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.fft
import soundfile
import soxr
from numpy.typing import NDArray
from tqdm import tqdm

Signal = NDArray[np.float32]
Random = np.random.Generator

RATE = 16000
SUFFIXES = {".flac", ".mp3", ".ogg", ".wav"}
LEAST_SPEECH_RANGE_DB = 33  # of loud frames over quiet ones; a noisier clip would teach the network to keep noise


@dataclasses.dataclass(frozen=True)
class Clips:
    """Groups of clips, such as talkers or kinds of noise, and the chance of each."""

    groups: list[list[NDArray[np.float16]]]
    chances: NDArray[np.float64]

    def __bool__(self) -> bool:
        return bool(self.groups)

    def draw_group(self, random: Random) -> Callable[[], Signal]:
        group = self.groups[random.choice(len(self.groups), p=self.chances)]
        return lambda: group[random.integers(len(group))].astype(np.float32)

    def draw(self, random: Random) -> Signal:
        return self.draw_group(random)()

    def hours(self) -> float:
        return sum(len(clip) for group in self.groups for clip in group) / RATE / 3600


@dataclasses.dataclass(frozen=True)
class Corpus:
    speech: Clips
    human: Clips  # laughter and the like, which is kept as speech is
    noise: Clips
    events: Clips  # noises of under a second, which are strung together
    music: Clips
    rooms: Clips


def read(path: Path) -> Signal:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono: Signal = soxr.resample(np.ascontiguousarray(samples[:, 0]), rate, RATE)
    return mono


def trimmed(signal: Signal, depth_db: float, margin: int = 0) -> Signal | None:
    """Without its quiet ends, and with a peak of 1."""
    peak = np.abs(signal).max(initial=0)
    if peak == 0:
        return None
    loud = np.flatnonzero(np.abs(signal) > peak * 10 ** (-depth_db / 20))
    result: Signal = signal[max(loud[0] - margin, 0) : loud[-1] + 1 + margin] / peak
    return result


def without_floor(speech: Signal, least_range_db: float = LEAST_SPEECH_RANGE_DB) -> Signal | None:
    """Turns down a recording's own steady floor, which the network should not learn to keep. Breath stays."""
    hop = 256
    if len(speech) < 20 * hop:
        return None
    window = np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
    padded = np.pad(speech - speech.mean(), (hop, hop + -len(speech) % hop))
    spectra = scipy.fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, 2 * hop)[::hop] * window)
    spectra[:, :2] = 0  # nobody speaks under 50 Hz
    power = spectra.real**2 + spectra.imag**2 + 1e-20
    levels = power[:, 3:].sum(axis=1)
    quiet, loud = np.percentile(levels[2:-2], (8, 95))
    if loud < quiet * 10 ** (least_range_db / 10):
        return None
    local = power.copy()
    local[1:-1] = (power[:-2] + 2 * power[1:-1] + power[2:]) / 4
    local[:, 1:-1] = (local[:, :-2] + 2 * local[:, 1:-1] + local[:, 2:]) / 4
    floor = np.minimum(power[levels <= quiet].mean(axis=0), local.mean(axis=0) * 10 ** (-20 / 10))
    frames = scipy.fft.irfft(spectra * np.sqrt(np.maximum(1 - 3 * floor / local, 0.02))) * window
    return trimmed((frames[1:, :hop] + frames[:-1, hop:]).ravel(), 32, margin=RATE // 5)


def room(response: Signal) -> Signal | None:
    """From the direct sound on."""
    return trimmed(response[max(int(np.abs(response).argmax()) - 16, 0) :][:RATE], 70)


def audio_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)


def load_groups(folder: Path, prepare: Callable[[Signal], Signal | None]) -> dict[Path, list[NDArray[np.float16]]]:
    groups = collections.defaultdict(list)
    for path in tqdm(audio_files(folder), desc=folder.name, unit=" files", mininterval=5):
        clip = prepare(read(path))
        if clip is not None and len(clip) > 16:
            groups[path.parent.relative_to(folder)].append(clip.astype(np.float16))
    return groups


def weighted(groups: dict[Path, list[NDArray[np.float16]]], keep: Callable[[int], bool] = lambda _: True) -> Clips:
    """Large groups and large corpora count for less than their size, so that variety wins."""
    kept = {name: chosen for name, clips in groups.items() if (chosen := [c for c in clips if keep(len(c))])}
    sizes = {name: sum(map(len, clips)) ** 0.6 for name, clips in kept.items()}
    corpora: dict[tuple[str, ...], float] = collections.defaultdict(float)
    for name, size in sizes.items():
        corpora[name.parts[:1]] += size
    chances = np.array([size / corpora[name.parts[:1]] ** 0.4 for name, size in sizes.items()])
    return Clips(list(kept.values()), chances / max(chances.sum(), 1e-30))


def load(data: Path, cache: Path) -> Corpus:
    """Decodes the folders once, and again only when their files change."""
    listing = [(str(path.relative_to(data)), path.stat().st_size) for path in audio_files(data)]
    stored = cache / f"corpus-{hashlib.sha256(repr(listing).encode()).hexdigest()[:16]}.pickle"
    if stored.exists():
        corpus: Corpus = pickle.loads(stored.read_bytes())
        return corpus
    noises = load_groups(data / "noise", lambda signal: trimmed(signal, 60))
    corpus = Corpus(
        speech=weighted(load_groups(data / "speech", without_floor)),
        human=weighted(load_groups(data / "human", lambda signal: without_floor(signal, 15))),
        noise=weighted(noises, lambda size: size >= RATE),
        events=weighted(noises, lambda size: size < RATE),
        music=weighted(load_groups(data / "music", lambda signal: trimmed(signal, 30))),
        rooms=weighted(load_groups(data / "rir", room)),
    )
    if not corpus.speech:
        raise SystemExit(f"{data / 'speech'} holds no speech that is {LEAST_SPEECH_RANGE_DB} dB over its own floor")
    write_whole(stored, pickle.dumps(corpus))
    return corpus


def write_whole(path: Path, content: bytes) -> None:
    """A stop in mid-write leaves the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)
