"""What must go: recorded noises, and generated ones of the kinds that the recordings lack."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.fft

from training import signals as s
from training.corpus import RATE, Corpus, Random, Signal


def looped(random: Random, clip: Signal, size: int) -> Signal:
    start = random.integers(len(clip) if len(clip) < size else len(clip) - size + 1)
    return clip[start : start + size] if len(clip) >= size else np.resize(np.roll(clip, -start), size)


def recording(random: Random, corpus: Corpus, size: int) -> Signal:
    return looped(random, corpus.noise.draw(random), size) if corpus.noise else hiss(random, corpus, size)


def music(random: Random, corpus: Corpus, size: int) -> Signal:
    return looped(random, corpus.music.draw(random), size) if corpus.music else tones(random, corpus, size)


def texture(random: Random, corpus: Corpus, size: int) -> Signal:
    """A steady noise with the spectrum of a recording."""
    spectrum = np.abs(scipy.fft.rfft(recording(random, corpus, size))) * s.white(random, 2 * (size // 2 + 1)).view("c8")
    return np.asarray(scipy.fft.irfft(spectrum, size), np.float32)


def hiss(random: Random, _: Corpus, size: int) -> Signal:
    """Steady or in gusts. Its colour comes later."""
    noise = s.white(random, size)
    for _resonance in range(random.poisson(0.5)):
        noise += s.resonate(s.white(random, size), s.log_uniform(random, 60, 7000), s.log_uniform(random, 2, 300)) * 0.7
    if random.random() < 0.4:
        noise *= np.exp(random.uniform(0.1, 1) * s.wander(random, size, s.log_uniform(random, 0.4, 15)))
    return noise


def knock(random: Random) -> Signal:
    """A click or a thud, which may ring like a dish."""
    size = s.samples(s.log_uniform(random, 0.01, 1))
    time = np.linspace(0, 1, size, dtype=np.float32)
    sound: Signal = s.white(random, size) * np.exp(-time * random.uniform(6, 40))
    ringing = s.log_uniform(random, 0.1, 2)
    for _ in range(random.integers(20)):
        partial = np.sin(time * np.float32(2 * np.pi * size / RATE * s.log_uniform(random, 300, 7500)))
        sound += partial * np.exp(-time * random.uniform(5, 12)) * np.float32(ringing * random.random())
    return sound


def clatter(random: Random, corpus: Corpus, size: int) -> Signal:
    """Short sounds at random, from a door now and then to applause."""
    recorded = corpus.events and random.random() < 0.6
    draw = corpus.events.draw_group(random) if recorded else lambda: knock(random)
    sounds = [draw() for _ in range(6)]
    track = np.zeros(size, np.float32)
    starts = random.integers(-2000, size, int(s.log_uniform(random, 2, 300)))
    if random.random() < 0.35:  # in flurries, as cutlery falls
        starts = (starts[:20, None] + random.integers(s.samples(0.4), size=(20, 4))[: len(starts)]).ravel()
    for start in starts:
        s.add_at(track, start, sounds[random.integers(6)] * np.float32(s.amplitude(random.normal(0, 5))))
    return track


def babble(random: Random, corpus: Corpus, size: int) -> Signal:
    """In a real crowd, one voice or another stands out for a moment."""
    track = np.zeros(size, np.float32)
    count = int(s.log_uniform(random, 2, 20))
    near = random.integers(3) if count > 3 else 0
    for n in range(count):
        voice = looped(random, corpus.speech.draw(random), size) * np.float32(s.amplitude(random.normal(0, 2)))
        track += voice * np.exp(0.4 + 0.7 * s.wander(random, size, 1.5)) if n < near else voice
    return track


def hum(random: Random, _: Corpus, size: int) -> Signal:
    """Mains, or an engine. A random echo makes its harmonics uneven."""
    pitch = np.full(size, random.choice([50, 60, s.log_uniform(random, 20, 125)]), np.float32)
    pitch *= 1 + random.choice([0, 0.002, 0.01]) * s.wander(random, size, 1)
    sound = s.buzz(pitch, s.log_uniform(random, 100, 6000))
    return sound + np.roll(sound, random.integers(400)) * np.float32(random.uniform(-1, 1))


def tones(random: Random, _: Corpus, size: int) -> Signal:
    """Beeps, dialled digits and ringing."""
    track = np.zeros(size, np.float32)
    length, gap = s.samples(s.log_uniform(random, 0.05, 2)), s.samples(s.log_uniform(random, 0.04, 2))
    phase = np.arange(length, dtype=np.float32) * np.float32(2 * np.pi / RATE)
    count, varies = random.integers(1, 3), random.random() < 0.4
    overtones = [1, 3, 5] if random.random() < 0.2 else [1]
    beep = track[:0]
    for start in range(random.integers(-length // 2, RATE), size, length + gap):
        if varies or len(beep) == 0:
            base = s.log_uniform(random, 330, 3500 / count)
            pitches = [base, base * random.uniform(1.05, 2.3)][:count]
            partials = [np.sin(phase * (n * hz)) / n for hz in pitches for n in overtones if n * hz < RATE / 2]
            beep = np.sum(partials, axis=0) * s.fade(length, *[s.log_uniform(random, 1e-4, 0.01)] * 2)
        s.add_at(track, start, beep)
    return track


def instrument(random: Random, _: Corpus, size: int) -> Signal:
    """Struck notes, alone or in chords. Unlike a voice's, their pitch stands still and they die away."""
    length = s.samples(s.log_uniform(random, 0.3, 2))
    key_hz, brightness = s.log_uniform(random, 80, 450), random.integers(3, 15)
    envelope = np.exp(np.linspace(0, -random.uniform(2.5, 7), length, dtype=np.float32)) * s.fade(length, 0.002, 0.01)
    pitches = key_hz * 2 ** (random.integers(0, 20, 8) / 12)
    notes = [s.buzz(np.full(length, hz, np.float32), min(hz * brightness, 7000)) * envelope for hz in pitches]
    track, together = np.zeros(size, np.float32), random.integers(1, 5)
    for start in random.integers(-length // 2, size, random.integers(6, 30)):
        for note in random.integers(len(notes), size=together):
            s.add_at(track, start, notes[note])
    return track


Maker = Callable[[Random, Corpus, int], Signal]


class Kind(NamedTuple):
    make: Maker
    chance: float
    speed_range: float = 1.4  # it is played up to this much faster or slower
    room_chance: float = 0.35
    has_own_colour: bool = True


HISS = Kind(hiss, 0.12, speed_range=1, room_chance=0, has_own_colour=False)
HUM = Kind(hum, 0.04, speed_range=1, room_chance=0, has_own_colour=False)
KINDS = [
    Kind(recording, 0.32),
    Kind(texture, 0.07, room_chance=0),
    HISS,
    Kind(clatter, 0.19),
    Kind(babble, 0.16, speed_range=1.12, room_chance=0.8),
    HUM,
    Kind(tones, 0.025, speed_range=1),
    Kind(music, 0.05),
    Kind(instrument, 0.025, speed_range=1, has_own_colour=False),
]
