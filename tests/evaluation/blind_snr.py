"""The SNR meter beside WADA-SNR."""

import bridge
import numpy as np
import snr_baselines
from corpus import RATE, true_snr_db
from pages import numbers

NO_SPEECH_DB = -15  # what a status of no_speech counts as: the lowest SNR that the meter gives


def row(name, pairs, rate):
    truth = np.array([true_snr_db(clean, noisy) for clean, noisy in pairs])
    ours = np.nan_to_num([bridge.estimate_snr(noisy, rate)[0] for _, noisy in pairs], nan=NO_SPEECH_DB) - truth
    wada = np.array([snr_baselines.wada(noisy, rate) for _, noisy in pairs]) - truth
    errors = np.abs(ours).mean(), np.abs(wada).mean()
    return [name, len(pairs), *numbers([errors[0], ours.mean(), errors[1], errors[0] / errors[1]])]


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

    clean = np.array([bridge.estimate_snr(speech, RATE)[0] for speech, _ in corpus.voicebank()])
    percentiles = numbers(np.nanpercentile(clean, (1, 10, 50, 90)), 1)
    pages.table("clean snr", ["Percentile", 1, 10, 50, 90], [["`snr_db` of clean VoiceBank speech", *percentiles]])
