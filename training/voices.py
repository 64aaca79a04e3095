"""What must be kept: speech, and the other sounds of a voice, which corpora hardly hold and so are generated."""

from collections.abc import Callable

import numpy as np
import scipy.fft
import scipy.signal

from training import signals as s
from training.corpus import RATE, Corpus, Random, Signal


def vowel(random: Random, source: Signal, height: float = 1) -> Signal:
    """Formants side by side, over some of the source itself."""
    slope = scipy.signal.lfilter([1], [1, -random.uniform(0.7, 0.97)], source).astype(np.float32)
    result = s.normalised(slope) * s.amplitude(random.uniform(-25, 5))
    for low, high, least_db in ((300, 900, -3), (850, 2300, -18), (2300, 3200, -28), (3200, 4300, -35)):
        formant = s.resonate(slope, height * random.uniform(low, high), random.uniform(70, 300))
        result += formant * s.amplitude(random.uniform(least_db, least_db / 4))
    return s.normalised(result)


def breathed_vowel(random: Random, size: int, most_height: float) -> Signal:
    return vowel(random, np.diff(s.white(random, size + 1)), random.uniform(1, most_height))


def sung_note(random: Random, pitch_hz: float) -> Signal:
    size = s.samples(s.log_uniform(random, 0.4, 6))
    time = np.arange(size, dtype=np.float32) / RATE
    vibrato = random.choice([0, 0.01, 0.02, 0.04]) * np.sin(2 * np.pi * random.uniform(4.5, 7) * time)
    drift = s.log_uniform(random, 0.0005, 0.01) * (s.wander(random, size, 3) + 0.4 * s.wander(random, size, 40))
    source = s.buzz((pitch_hz * (1 + vibrato + drift)).astype(np.float32), random.uniform(3500, 7800))
    source += s.white(random, size) * s.amplitude(random.uniform(-50, -18))
    swell: Signal = np.exp(random.uniform(0, 0.2) * s.wander(random, size, 2))
    return vowel(random, source) * swell * s.fade(size, random.uniform(0.01, 0.15), random.uniform(0.02, 0.2))


def scream(random: Random) -> Signal:
    size = s.samples(random.uniform(0.4, 2.5))
    arch = np.sin(np.linspace(random.uniform(0, 1), random.uniform(2, np.pi), size, dtype=np.float32))
    jitter = s.log_uniform(random, 0.001, 0.03) * s.wander(random, size, random.uniform(20, 150))
    pitch = random.uniform(330, 1250) * (1 + random.uniform(0, 0.35) * (arch - 1) + jitter)
    source = s.buzz(pitch) * (1 + random.uniform(0, 0.4) * s.wander(random, size, 120))
    source += s.white(random, size) * s.amplitude(random.uniform(-40, -8))
    return vowel(random, source, random.uniform(1.1, 1.6)) * s.fade(size, random.uniform(0.01, 0.1), 0.1)


def laugh(random: Random) -> Signal:
    beat = s.samples(random.uniform(0.15, 0.28))
    size = beat * int(random.integers(3, 11))
    within = np.arange(size, dtype=np.float32) % beat / beat
    fall = np.linspace(1, random.uniform(0.6, 1), size, dtype=np.float32)
    pitch = s.log_uniform(random, 140, 550) * fall * (1.1 - 0.3 * within + 0.02 * s.wander(random, size, 80))
    burst = np.sin(np.pi * np.minimum(within / random.uniform(0.4, 0.8), 1)) ** 2
    breath = s.white(random, size) * s.amplitude(random.uniform(-25, -3)) * (0.4 + burst)
    return vowel(random, s.buzz(pitch) * burst + breath, 1.2) * fall**2 * s.fade(size, 0.02, 0.05)


def whispered(random: Random, speech: Signal) -> Signal:
    """The speech's envelope on noise, with little under 500 Hz."""
    hz, _, spectra = scipy.signal.stft(speech, RATE, nperseg=256)
    cepstra = scipy.fft.irfft(np.log(np.abs(spectra) + 1e-6), axis=0)
    cepstra[24:-23] = 0
    envelope = (
        np.exp(scipy.fft.rfft(cepstra, axis=0).real) * np.minimum(hz / random.uniform(500, 1200), 1)[:, None] ** 2
    )
    noise = scipy.signal.stft(s.white(random, len(speech)), RATE, nperseg=256)[2]
    return s.normalised(scipy.signal.istft(noise * envelope, RATE)[1].astype(np.float32))


def whispered_vowels(random: Random) -> Signal:
    def syllable() -> Signal:
        length_s = random.uniform(0.12, 0.4)
        size = s.samples(length_s)
        breath = breathed_vowel(random, size, 1.3)
        breath *= s.fade(size, *random.uniform(0.1, 0.5, 2) * length_s) * s.amplitude(random.normal(0, 3))
        return np.pad(breath, (0, s.samples(random.exponential(0.06))))

    return np.concatenate([syllable() for _ in range(random.integers(3, 12))])


def fricative(random: Random) -> Signal:
    size = s.samples(random.uniform(0.06, 0.2))
    hiss = np.diff(s.white(random, size + 2), int(random.integers(1, 3)))[:size]
    hiss = s.normalised(hiss + s.resonate(hiss, random.uniform(3500, 7500), 1500) * np.float32(random.exponential(1)))
    return hiss * s.fade(size, s.log_uniform(random, 1e-4, 0.03), 0.01) * s.amplitude(random.uniform(-12, 3))


def after_a_fricative(random: Random, speech: Signal) -> Signal:
    """A sharp start is what the network most easily takes for a click."""
    return np.concatenate([fricative(random), speech[np.argmax(np.abs(speech) > 1) :]])


def after_a_breath(random: Random, speech: Signal) -> Signal:
    size = s.samples(random.uniform(0.15, 0.6))
    breath = breathed_vowel(random, size, 1.4)
    breath *= s.fade(size, random.uniform(0.02, 0.2), random.uniform(0.02, 0.1)) * s.amplitude(random.uniform(-42, -24))
    return np.concatenate([breath, speech])


def excerpt(random: Random, clip: Signal, size: int) -> Signal:
    """From its start, or from anywhere in a long clip."""
    start = random.integers(len(clip) - size // 2) if len(clip) > size and random.random() < 0.7 else 0
    part = clip[start : start + size]
    part[:160] *= np.linspace(0, 1, 160, dtype=np.float32)[: len(part)]
    return s.normalised(part)


def performer(random: Random, corpus: Corpus, size: int, unusual_chance: float) -> Callable[[], Signal]:
    """One voice's next sound."""
    talker = corpus.speech.draw_group(random)
    key_hz = s.log_uniform(random, 100, 750)

    def sentence() -> Signal:
        speech = excerpt(random, talker(), size)
        if random.random() < 0.15:
            return after_a_fricative(random, speech)
        return after_a_breath(random, speech) if random.random() < 0.3 else speech

    def laughter() -> Signal:
        return excerpt(random, corpus.human.draw(random), size) if corpus.human else laugh(random)

    kinds: list[Callable[[], Signal]] = [
        lambda: sung_note(random, key_hz * 2 ** (random.integers(-4, 5) / 12)),
        lambda: scream(random),
        lambda: laugh(random),
        laughter,
        lambda: whispered(random, sentence()),
        lambda: whispered_vowels(random),
    ]
    if random.random() > unusual_chance:
        return sentence
    special = kinds[random.choice(len(kinds), p=[0.22, 0.18, 0.08, 0.16, 0.18, 0.18])]
    return lambda: special() if random.random() < 0.7 else sentence()


def take(random: Random, corpus: Corpus, size: int, unusual_chance: float) -> Signal:
    """One or two people in turn, with pauses. It may open in mid-word, or after a long wait."""
    track = np.zeros(size, np.float32)
    voices = [(performer(random, corpus, size, unusual_chance), 1.0)]
    if random.random() < 0.2:
        voices.append((performer(random, corpus, size, unusual_chance), s.amplitude(random.uniform(-24, 6))))
        random.shuffle(voices)
    longest = s.samples(random.uniform(1, 3)) if len(voices) > 1 or random.random() < 0.15 else size
    at = int(RATE * s.uniform_in_one(random, {(-0.6, -0.15): 0.17, (-0.15, 0.7): 0.66, (0.7, 4.5): 0.17}))
    while at < size:
        voices.reverse()
        sound = voices[0][0]()[:longest] * np.float32(voices[0][1] * s.amplitude(random.normal(0, 2)))
        sound[-400:] *= np.linspace(1, 0, 400, dtype=np.float32)[-len(sound) :]
        s.add_at(track, at, sound)
        at += len(sound) + s.samples(random.exponential(0.35) if random.random() < 0.85 else random.uniform(1, 4))
    return track
