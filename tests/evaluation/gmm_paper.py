"""Table 1 and Figure 5 of the GMM paper, on NOIZEUS."""

import bridge
import matplotlib.pyplot as plt
import numpy as np
import snr_baselines
from pages import numbers

RATE = 8000
SNRS_DB = (0, 5, 10, 15)


def segmental(method):
    return lambda signal, rate: bridge.estimate_snr(signal, rate, method)[1]


# name: (estimator, the paper's mean errors)
ESTIMATORS = {
    "NIST-style": (snr_baselines.nist_style, (7.8, 5.8, 4.9, 4.3)),
    "Threshold VAD": (snr_baselines.threshold_vad, (6.5, 4.9, 3.0, 1.2)),
    "`gmm-easy`": (segmental("gmm-easy"), (5.1, 3.8, 2.2, 0.9)),
    "`gmm-compensated`": (segmental("gmm-compensated"), (2.1, 1.5, 1.1, 0.4)),
    "WADA-SNR": (snr_baselines.wada, None),
}


def table_1(corpus, pages):
    rows = []
    for name, (estimate, printed) in ESTIMATORS.items():
        errors = [[estimate(noisy, RATE) - snr_db for _, noisy in corpus.noizeus(snr_db)] for snr_db in SNRS_DB]
        cells = [" ± ".join(numbers([np.nanmean(error), np.nanstd(error)], 1)) for error in errors]
        rows.append([name, *(cells if printed is None else map("{} ({})".format, cells, printed))])
    pages.table("gmm table 1", ["Error in dB (the paper's)", *(f"{snr_db} dB" for snr_db in SNRS_DB)], rows)


def figure_5(corpus, pages):
    def gain(pair, method):
        clean, noisy = pair
        return bridge.score(clean, bridge.denoise(noisy, RATE, method), RATE)[1] - bridge.score(clean, noisy, RATE)[1]

    figure, axes = plt.subplots(figsize=(6, 3.2))
    for method, marker in (("ms-wiener", "s"), ("gmm-map", "^"), ("gmm-cdf", "o")):
        gains = [np.mean([gain(pair, method) for pair in corpus.noizeus(snr_db)]) for snr_db in SNRS_DB]
        axes.plot(SNRS_DB, gains, marker=marker, label=method)
    axes.set(xticks=SNRS_DB, xlabel="Nominal SNR (dB)", ylabel="Gain in segmental SNR (dB)")
    axes.grid(alpha=0.3)
    axes.legend()
    pages.plot("gmm-figure-5", figure)


def run(corpus, pages):
    table_1(corpus, pages)
    figure_5(corpus, pages)
