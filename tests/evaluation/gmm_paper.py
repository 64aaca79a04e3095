"""The GMM paper's tables, Figures 3 to 5 and its claim about musical noise, on NOIZEUS."""

import bridge
import matplotlib.pyplot as plt
import numpy as np
import quell
import recognition
import snr_baselines
from measures import margin_of_mean, musical_noise
from pages import numbers

RATE = 8000
SNRS_DB = (-5, 0, 5, 10, 15, 20)
COLUMNS = [f"{snr_db} dB" for snr_db in SNRS_DB]
BASELINE, MAP = "ms-wiener", "gmm-map"
FILTERS = (BASELINE, MAP, "gmm-cdf")
FLOORS = {"no floor": np.inf, "10 dB floor": 10}


def segmental(method):
    def estimate(signal, rate):
        snr_db = quell.estimate_snr(signal, rate, method=method).segmental_snr_db
        return np.nan if snr_db is None else snr_db

    return estimate


# name: (estimator, the paper's mean errors)
ESTIMATORS = {
    "NIST-style": (snr_baselines.nist_style, (11.2, 7.8, 5.8, 4.9, 4.3, 4.0)),
    "Threshold VAD": (snr_baselines.threshold_vad, (10.1, 6.5, 4.9, 3.0, 1.2, -0.3)),
    "`gmm-easy`": (segmental("gmm-easy"), (9.2, 5.1, 3.8, 2.2, 0.9, -0.2)),
    "`gmm-compensated`": (segmental("gmm-compensated"), (5.1, 2.1, 1.5, 1.1, 0.4, -0.4)),
    "WADA-SNR": (snr_baselines.wada, None),
}


def errors_by_snr(corpus, estimate, noise="*"):
    return [[estimate(noisy, RATE) - snr_db for _, noisy in corpus.noizeus(snr_db, noise)] for snr_db in SNRS_DB]


def table_1(corpus, pages):
    rows = []
    for name, (estimate, printed) in ESTIMATORS.items():
        errors = errors_by_snr(corpus, estimate)
        cells = [" ± ".join(numbers([np.nanmean(error), np.nanstd(error)], 1)) for error in errors]
        rows.append([name, *(cells if printed is None else map("{} ({})".format, cells, printed))])
    pages.table("gmm table 1", ["Error in dB (the paper's)", *COLUMNS], rows)


def compensation(corpus, pages):
    """The m and d of equation 13, beside the d with which equation 12 would take off what it does in the paper."""
    nepers_per_db = np.log(10) / 10
    fits = [[bridge.fit_gmm(noisy, RATE) for _, noisy in corpus.noizeus(snr_db)] for snr_db in SNRS_DB]
    m, d = (np.median(fits, axis=1) * [nepers_per_db, nepers_per_db**2]).T
    printed = np.subtract(ESTIMATORS["`gmm-easy`"][1], ESTIMATORS["`gmm-compensated`"][1]) * nepers_per_db
    grid = np.linspace(0, 4, 4001)[:, np.newaxis]
    taken_off = 0.7 * np.exp(grid / 2 - m) + 0.9 * np.exp(2 * (grid - m)) + np.exp(3 * (1.5 * grid - m))
    needed = grid[np.argmax(taken_off >= printed, axis=0), 0]
    rows = [["Median m", *numbers(m)], ["Median d", *numbers(d)], ["The d for the paper's gain", *numbers(needed)]]
    pages.table("gmm compensation", ["Equation 13", *COLUMNS[:3]], [row[:4] for row in rows])


def figures_3_and_4(corpus, pages):
    figure, both = plt.subplots(1, 2, figsize=(9, 3.5), sharey=True)
    for axes, number, noise in zip(both, (3, 4), ("car", "babble"), strict=True):
        axes.axhline(0, color="k", linewidth=0.8)
        for (name, (estimate, _)), marker in zip(ESTIMATORS.items(), "sv^ox", strict=True):
            means = np.nanmean(errors_by_snr(corpus, estimate, noise), axis=1)
            axes.plot(SNRS_DB, means, marker=marker, label=name.strip("`"))
        axes.set(title=f"Figure {number}: {noise} noise", xticks=SNRS_DB, xlabel="Nominal SNR (dB)")
        axes.grid(alpha=0.3)
    both[0].set(ylabel="Mean error (dB)")
    figure.legend(*both[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(ESTIMATORS))
    pages.plot("gmm-figures-3-4", figure)


def figure_5(corpus, pages):
    def gains(method, limit_db, causal=False):
        def gain(clean, noisy):
            output = quell.denoise(noisy, RATE, method=method, max_attenuation_db=limit_db, causal=causal)
            return bridge.score(clean, output, RATE)[1] - bridge.score(clean, noisy, RATE)[1]

        return [np.mean([gain(*pair) for pair in corpus.noizeus(snr_db)]) for snr_db in SNRS_DB]

    curves = {(method, floor): gains(method, limit_db) for floor, limit_db in FLOORS.items() for method in FILTERS}
    rows = [[f"`{method}`, {floor}", *numbers(curve)] for (method, floor), curve in curves.items()]
    rows += [[f"`{method}`, no floor, causal", *numbers(gains(method, np.inf, causal=True))] for method in FILTERS]
    pages.table("gmm figure 5", ["Gain in segmental SNR, dB", *COLUMNS], rows)

    figure, axes = plt.subplots(figsize=(6, 3.2))
    for method, marker in zip(FILTERS, "s^o", strict=True):
        axes.plot(SNRS_DB, curves[method, "no floor"], marker=marker, label=method)
    axes.set(title="Figure 5", xticks=SNRS_DB, xlabel="Nominal SNR (dB)", ylabel="Gain in segmental SNR (dB)")
    axes.grid(alpha=0.3)
    axes.legend()
    pages.plot("gmm-figure-5", figure)


def musical_artifacts(corpus, pages):
    def measured(method, limit_db):
        return musical_noise(corpus, lambda x: quell.denoise(x, 16000, method=method, max_attenuation_db=limit_db))

    rows = [[f"With {floor}", *numbers(measured(method, db) for method in FILTERS)] for floor, db in FLOORS.items()]
    pages.table("gmm musical noise", ["Musical noise", *(f"`{method}`" for method in FILTERS)], rows)


def tables_2_to_4(corpus, pages):
    """The paper's figures are those of its recogniser that was trained on clean speech, as ours was."""

    def error_rates(method):
        options = {"method": method, "max_attenuation_db": FLOORS["10 dB floor"]}
        return np.mean([recognition.error_rates(corpus, snr_db, options) for snr_db in (0, 5, 10, 20)], axis=0)

    rates = {method: error_rates(method) for method in FILTERS}

    def less(method, other):
        change = rates[method] - rates[other]
        return "" if method == other else f"{change.mean():+.1f} ± {margin_of_mean(change):.1f}"

    rows = [
        [f"`{method}`", f"{rates[method].mean():.1f} ({printed})", less(method, BASELINE), less(method, MAP)]
        for method, printed in zip(FILTERS, (25.2, 23.8, 21.3), strict=True)
    ]
    header = ["10 dB floor", "Word errors, % (the paper's)", f"Less `{BASELINE}`", f"Less `{MAP}`"]
    pages.table("gmm tables 2-4", header, rows)


def run(corpus, pages):
    for part in (table_1, compensation, figures_3_and_4, figure_5, musical_artifacts, tables_2_to_4):
        part(corpus, pages)
