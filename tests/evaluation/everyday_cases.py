"""The default denoiser in recorded clatter and babble, at 10 dB: the rows that hard_cases.py takes from here."""

import numpy as np
import quell
from corpus import RATE, noise_at, read, silence
from measures import level_db

CLATTER = ("typing", "doing_the_dishes", "kitchen", "shuttingdoor_6", "street", "rain", "applause")
FOR_DETECTION = ("airconditioner_6", "street", "typing", "kitchen")
HOP = 256


def takes(corpus, name, folder="noise"):
    """(clean, noisy) for each talker: a second of noise, 6 s of speech, and a pause of 4 s."""
    noise = read(corpus.files(folder, name + ".*")[0])
    for turn, talker in enumerate(corpus.talkers()):
        speech = corpus.talker(talker, 6)
        clean = np.concatenate([silence(1), speech, silence(4)])
        yield clean, clean + noise_at(10 + level_db(clean) - level_db(speech), clean, noise, 2 * turn * RATE)


def pauses(corpus):
    def changes(name, folder="noise"):
        def change(clean, noisy):
            output = quell.denoise(noisy, RATE, causal=True)
            pause, speech = slice(round(7.3 * RATE), None), slice(RATE, 7 * RATE)
            return level_db(noisy[pause]) - level_db(output[pause]), level_db(clean[speech]) - level_db(output[speech])

        return np.mean([change(*take) for take in takes(corpus, name, folder)], axis=0)

    removed, lost = np.transpose([*map(changes, (*CLATTER, "babble_4")), changes("babble", "noisex")])
    yield (
        "Pauses in typing / dishes / a kitchen / a door / a street / rain / applause: dB removed",
        ">= 18",
        *removed[:-2],
    )
    yield "Pauses in the babble of a few voices / of a crowd: dB removed", ">= 15", *removed[-2:]
    yield "The speech in those nine: dB lost, worst noise", "<= 1.2", lost.max()


def speech_probability(corpus):
    def errors(name):
        missed, false = [], []
        for clean, noisy in takes(corpus, name):
            denoiser, verdicts = quell.Denoiser(RATE), []
            for hop in noisy[: len(noisy) // HOP * HOP].reshape(-1, HOP):
                denoiser.process(hop)
                verdicts.append(denoiser.levels().speech_probability > 0.5)
            power = clean[: len(noisy) // HOP * HOP].reshape(-1, HOP).var(axis=1)
            time = np.arange(len(power)) * HOP / RATE
            missed += list(~np.array(verdicts)[power > 0.03 * clean[RATE : 7 * RATE].var()])
            false += list(np.array(verdicts)[(time < 0.98) | (time > 7.2)])
        return 100 * np.mean(missed), 100 * np.mean(false)

    missed, false = np.transpose([errors(name) for name in FOR_DETECTION])
    yield "`speech_probability` in a fan / a street / typing / a kitchen: % of speech missed", "<= 5", *missed
    yield "The same: % of pauses taken for speech", "<= 10", *false


def onsets(corpus):
    """Of whatever sound a sentence opens with, from where it first comes within 15 dB of the sentence's level."""

    def losses(speech):
        clean = np.concatenate([silence(1), speech])
        noisy = clean + noise_at(20, clean, corpus.noisex("pink"))
        start = np.argmax(np.convolve(np.diff(clean) ** 2, np.ones(80) / 80, "valid") > 0.03 * np.diff(speech).var())
        first = slice(start, start + round(0.03 * RATE))
        return [level_db(clean[first]) - level_db(quell.denoise(noisy, RATE, causal=c)[first]) for c in (False, True)]

    lost = np.array([losses(read(path)) for path in corpus.files("speech")[::2]])
    yield "A sentence's first 30 ms at 20 dB: median dB lost, file / live", "<= 3", *np.median(lost, axis=0)
    yield "The same: % of sentences that lose over 3 dB, file / live", "0", *100 * np.mean(lost > 3, axis=0)


def hum(corpus):
    def removed_db(talker, mains_hz):
        speech = corpus.talker(talker, 8)
        harmonics = np.arange(1, 16)[:, None]
        turns = np.exp(2j * np.pi * mains_hz * harmonics * np.arange(9 * RATE) / RATE)
        buzz = noise_at(20, np.resize(speech, 9 * RATE), (turns.real / harmonics).sum(axis=0))
        clean = np.concatenate([silence(1), speech])
        # The gain hardly depends on the hum's sign, so half the difference is what it leaves of the hum.
        left = np.subtract(*[quell.denoise(clean + sign * buzz, RATE, causal=True) for sign in (1, -1)]) / 2
        return np.subtract(*[level_db(np.abs(turns[:, RATE:] @ signal[RATE:])) for signal in (buzz, left)])

    removed = [removed_db(talker, mains_hz) for talker in corpus.talkers() for mains_hz in (50, 60)]
    yield (
        "Hum with 15 harmonics, 20 dB under the speech: dB removed, mean / least",
        ">= 10",
        np.mean(removed),
        min(removed),
    )


ALL = (pauses, speech_probability, onsets, hum)
