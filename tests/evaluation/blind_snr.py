"""The SNR meter beside WADA-SNR."""

import numpy as np
import quell
import scipy.signal
import snr_baselines
from corpus import RATE, noise_at, read, silence, true_snr_db
from pages import numbers

NO_SPEECH_DB = -15  # what a status of no_speech counts as: the lowest SNR that the meter gives


def reading_db(signal, rate=RATE):
    snr_db = quell.estimate_snr(signal, rate).snr_db
    return NO_SPEECH_DB if snr_db is None else snr_db


def row(name, pairs, rate):
    truth = np.array([true_snr_db(clean, noisy) for clean, noisy in pairs])
    ours = np.array([reading_db(noisy, rate) for _, noisy in pairs]) - truth
    wada = np.array([snr_baselines.wada(noisy, rate) for _, noisy in pairs]) - truth
    errors = np.abs(ours).mean(), np.abs(wada).mean()
    return [name, len(pairs), *numbers([errors[0], ours.mean(), errors[1], errors[0] / errors[1]])]


def trimmed(speech):
    loud = np.flatnonzero(np.convolve(speech**2, np.ones(160) / 160, "same") > 0.01 * speech.var())
    return speech[loud[0] : loud[-1]]


def in_room(speech, random):
    """An RT60 of 0.6 s, with the tail as loud as the direct sound."""
    tail = random.standard_normal(round(0.6 * RATE)) * np.logspace(0, -3, round(0.6 * RATE))
    return scipy.signal.fftconvolve(speech, np.r_[1, silence(0.005), tail / np.linalg.norm(tail)]).astype(np.float32)


def hard_cases(corpus):
    random = np.random.default_rng(1)
    sentences = [read(path) for path in corpus.files("speech")[::3]]
    whole, cut = (np.array([reading_db(edit(speech)) for speech in sentences]) for edit in (np.asarray, trimmed))
    yield "Clean sentences: median, whole / trimmed", ">= 25", np.median(whole), np.median(cut)
    yield "The same: % that move by over 5 dB when trimmed", "0", 100 * np.mean(np.abs(cut - whole) > 5)

    def in_noise(speech, snr_db, rate=RATE):
        noise = scipy.signal.resample_poly(corpus.noisex(random.choice(["pink", "factory2", "f16"])), rate, RATE)
        return reading_db(speech + noise_at(snr_db, speech, noise, random.integers(40 * rate)), rate)

    rooms = [in_room(corpus.talker(talker, 8), random) for talker in corpus.talkers()]
    yield (
        "In a room: mean at a true 20 / 40 dB",
        "17-23 / >= 25",
        *[np.mean([in_noise(speech, snr_db) for speech in rooms]) for snr_db in (20, 40)],
    )

    keywords = [word for word in map(read, corpus.files("digits")) if len(word) >= 0.3 * 8000]
    errors = np.array([in_noise(word, 10, 8000) - 10 for word in keywords])
    yield (
        "Digits of 0.3 s or more at 10 dB: mean error / % refused",
        "< 3",
        np.abs(errors).mean(),
        100 * np.mean(errors == -25),
    )

    wordless = [p for p in corpus.files("noise") if not p.name.startswith(("airport", "babble", "neighbor"))]
    clips = [
        noise[at : at + 4 * RATE] for noise in map(read, wordless) for at in range(0, len(noise) - 4 * RATE, 4 * RATE)
    ]
    passed = [quell.estimate_snr(clip, RATE).status == "ok" for clip in clips]
    yield "4 s of everyday noise with no voices: % taken for speech", "<= 10", 100 * np.mean(passed)


def run(corpus, pages):
    rows = [
        row("NOIZEUS", [pair for snr_db in (0, 5, 10, 15) for pair in corpus.noizeus(snr_db)], 8000),
        row("VoiceBank", corpus.voicebank(), RATE),
        *(
            row(f"8 s in NOISEX at {snr_db} dB", corpus.mixtures("noisex", [snr_db], 8, repeats=24), RATE)
            for snr_db in (-5, 0, 10, 20, 30)
        ),
        row("8 s in everyday noise at 0-20 dB", corpus.mixtures("noise", (0, 5, 10, 15, 20), 8, repeats=4), RATE),
    ]
    pages.table("blind snr", ["Set", "Clips", "quell: error, dB", "its bias", "WADA-SNR: error, dB", "Ratio"], rows)

    clean = [quell.estimate_snr(speech, RATE) for speech, _ in corpus.voicebank()]
    rows = [
        [
            f"`{name}`",
            *numbers(np.nanpercentile(np.array([getattr(e, name) for e in clean], float), (1, 10, 50, 90)), 1),
        ]
        for name in ("snr_db", "speech_band_snr_db")
    ]
    pages.table("clean snr", ["Percentile", 1, 10, 50, 90], rows)

    rows = [[case, aim, " / ".join(numbers(values, 1))] for case, aim, *values in hard_cases(corpus)]
    pages.table("meter hard cases", ["Case", "Aim", "Measured"], rows)
