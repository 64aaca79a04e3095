"""A voice and its noise, as a microphone would get them."""

import numpy as np
from numpy.typing import NDArray

from training import noises, voices
from training import signals as s
from training.corpus import RATE, Corpus, Random, Signal


def room(random: Random, corpus: Corpus, wettest_db: float) -> Signal:
    """Measured or generated, with the tail at a random level against the direct sound."""
    if corpus.rooms and random.random() < 0.5:
        tail = corpus.rooms.draw(random)
    else:
        size = s.samples(s.log_uniform(random, 0.15, 0.9))
        tail = s.white(random, size) * np.exp(np.linspace(0, -6.9, size, dtype=np.float32))
    response = tail * np.float32(s.amplitude(random.uniform(wettest_db - 20, wettest_db)) / np.linalg.norm(tail))
    response[0] += 1
    return response


def voice(random: Random, corpus: Corpus, channel_db: NDArray[np.float32], unusual_chance: float) -> Signal:
    """Its reverberation is part of it."""
    size = s.source_size(random, 0.84, 1.17)
    take = voices.take(random, corpus, size, unusual_chance)
    response = room(random, corpus, 8) if random.random() < 0.18 else None
    if response is not None:
        take[-RATE // 4 :] = 0  # or its tail would wrap round to the start
    colour = s.colour_db(random, random.uniform(0, 4), random.normal(-0.2, 1)) + s.high_pass_db(60, 18)
    return s.filtered(take, colour + channel_db, response)


def noise(random: Random, corpus: Corpus, channel_db: NDArray[np.float32], kind: noises.Kind | None = None) -> Signal:
    kind = kind or noises.KINDS[random.choice(len(noises.KINDS), p=[each.chance for each in noises.KINDS])]
    source = kind.make(random, corpus, s.source_size(random, 1 / kind.speed_range, kind.speed_range))
    tilt_db = random.normal(-0.8, 1.8) if kind.has_own_colour else random.uniform(-8, 1.5)
    colour = s.colour_db(random, random.uniform(0, 7), tilt_db) + s.high_pass_db(s.log_uniform(random, 8, 150), 12)
    if kind.has_own_colour:  # or all that is left of it might be rumble
        colour = np.minimum(colour, colour[s.COARSE_HZ > 100].max() + 6)
    wet = random.random() < kind.room_chance
    return s.filtered(source - source.mean(), colour + channel_db, room(random, corpus, 15) if wet else None)


def background(random: Random, corpus: Corpus, channel_db: NDArray[np.float32]) -> Signal:
    """One or two noises over a steady floor, and sometimes rumble, an offset or a step in level."""
    total = noise(random, corpus, channel_db)
    if random.random() < 0.35:
        total += noise(random, corpus, channel_db) * s.amplitude(random.uniform(-15, 3))
    if random.random() < 0.6:
        total += noise(random, corpus, channel_db, noises.HISS) * s.amplitude(random.uniform(-35, 0))
    if random.random() < 0.08:
        total[random.integers(s.SCENE) :] *= s.amplitude(random.uniform(-20, 20))
    total = s.normalised(total)
    if random.random() < 0.15:
        rumble = s.filtered(
            s.white(random, s.SCENE), s.low_pass_db(s.log_uniform(random, 8, 90), random.uniform(9, 40))
        )
        total += rumble * s.amplitude(random.uniform(-8, 14))
    if random.random() < 0.02:
        total += s.amplitude(random.uniform(-10, 25))
    return total + s.white(random, s.SCENE) * s.amplitude(random.uniform(-75, -50))


def channel(random: Random) -> NDArray[np.float32]:
    """Wide band, a telephone's, or something between."""
    top_hz = s.uniform_in_one(random, {(8000, 8001): 0.55, (7000, 8000): 0.27, (3400, 4000): 0.09, (1900, 7000): 0.09})
    response = s.low_pass_db(top_hz, s.log_uniform(random, 150, 20000))
    return response + s.high_pass_db(300, 30) if top_hz <= 4000 and random.random() < 0.5 else response


def automatic_gain(mixture: Signal, db_per_s: float) -> Signal:
    """Falls at once under loud sound and rises in pauses."""
    block = 400
    room_db = -10 * np.log10((mixture.reshape(-1, block) ** 2).mean(axis=1) + 1e-12)
    ramp = np.arange(len(room_db)) * db_per_s * block / RATE
    gain_db = np.minimum.accumulate(np.minimum(room_db, room_db.min() + 25) - ramp) + ramp
    gain = np.interp(np.arange(len(mixture)) / block, np.arange(len(gain_db)), 10 ** (gain_db / 20))
    return np.asarray(gain / np.median(gain), np.float32)


def in_time(random: Random, pair: NDArray[np.float32]) -> NDArray[np.float32]:
    """A file is primed on its opening in reverse, and gone over in both directions, so the network meets all that."""
    chance = random.random()
    if chance < 0.13:
        if random.random() < 0.5:  # a trimmed clip, or a keyword
            pair = np.roll(pair, -int(np.argmax(np.abs(pair[0]) > 1)), axis=1)
        turn = s.samples(s.log_uniform(random, 0.25, 4))
        pair = np.concatenate([pair[:, turn::-1], pair], axis=1)[:, : s.SCENE]
    return pair[:, ::-1] if chance < 0.03 or chance > 0.93 else pair


def scene(random: Random, corpus: Corpus) -> tuple[Signal, Signal]:
    """The voice, with a power of about 1 unless there is none, and the noise."""
    channel_db = channel(random)
    snr_db = s.uniform_in_one(random, {(-5, 20): 0.77, (20, 35): 0.13, (35, 60): 0.1})
    unusual_chance = 0.12 if snr_db < 20 else 0.5  # in faint noise, a lost whisper or scream has no excuse
    speech = (
        voice(random, corpus, channel_db, unusual_chance) if random.random() > 0.065 else np.zeros(s.SCENE, np.float32)
    )
    pair = np.stack([speech, background(random, corpus, channel_db) * s.amplitude(-snr_db)])
    if random.random() < 0.06:  # a recording's own hum, whatever else there is
        pair[1] += noise(random, corpus, channel_db, noises.HUM) * s.amplitude(random.uniform(-28, 0))
    if random.random() < 0.03 and speech.any():
        pair *= automatic_gain(pair.sum(axis=0), random.uniform(5, 25))
    if random.random() < 0.01:  # muted or padded at first, which leaves the noise tracker far behind
        start = s.samples(random.uniform(0.3, 2))
        pair[0, :start] = 0
        pair[1, :start] = s.white(random, start) * s.amplitude(-snr_db - random.uniform(42, 60))
    speech, rest = in_time(random, pair)
    return speech, rest
