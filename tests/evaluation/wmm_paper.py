"""Table 1 and Figures 1 and 2 of the WMM paper."""

import itertools

import bridge
import matplotlib.pyplot as plt
import numpy as np
import scipy.special
import scipy.stats
from corpus import noise_at
from measures import pesq_in_pieces
from pages import numbers
from workshop import in_parallel

NOISES = ("white", "pink", "f16", "hfchannel", "factory1", "factory2", "babble")
SNRS_DB = (-5, 0, 5, 10, 15, 20, 25)
SHAPE = (0.64, 2.7)
CHAINS = {"DD": (None, True), "WMM, exact": (SHAPE, True), "WMM, default": (SHAPE, False)}
PRINTED = {
    "ISD": ((48.8, 44.0, 39.6, 34.9, 30.2, 24.5, 19.1), (42.6, 38.1, 34.1, 30.4, 27.3, 23.0, 18.9)),
    "LEV": ((53.1, 49.0, 46.4, 45.1, 45.5, 47.4, 50.5), (45.6, 43.9, 42.6, 41.1, 39.0, 37.0, 35.9)),
    "MOS": ((1.11, 1.30, 1.63, 2.09, 2.57, 3.00, 3.39), (1.18, 1.46, 1.77, 2.13, 2.62, 3.16, 3.61)),
}


def table_1(corpus, pages):
    speeches = [corpus.talker(name, 10 if corpus.quick else 120) for name in ("slt", "bdl")]
    noises = corpus.thinned(NOISES, 7)

    def measured(case):
        chain, snr_db, speech, noise = case
        output, errors = bridge.paper_chain(speech, noise_at(snr_db, speech, corpus.noisex(noise)), *chain)
        return [*errors, pesq_in_pieces(speech, output)]

    results = in_parallel(measured, itertools.product(CHAINS.values(), SNRS_DB, speeches, noises))
    means = np.reshape(results, (len(CHAINS), len(SNRS_DB), -1, len(PRINTED))).mean(axis=2)
    rows = []
    for column, (measure, printed) in enumerate(PRINTED.items()):
        lines = [*zip(CHAINS, means[:, :, column], strict=True), ("DD, paper", printed[0]), ("WMM, paper", printed[1])]
        rows += [[f"{measure}: {name}", *numbers(values, 2 if measure == "MOS" else 1)] for name, values in lines]
    pages.table("wmm table 1", ["SNR, dB", *SNRS_DB], rows)


def weibull(scale, shape):
    """The paper's equation 7."""
    return scipy.stats.weibull_min(2 / shape, scale=scale ** (shape / 2))


def most_likely_mixture(values, shape, components):
    """The weights and scales of equation 12, by plain EM, in which nothing ties them to the noise."""
    statistic = values ** (2 / shape)
    weights = np.full(components, 1 / components)
    scales = np.array([part.mean() for part in np.array_split(np.sort(statistic), components)])
    for _ in range(200):
        shares = scipy.special.softmax(np.log(weights / scales) - statistic[:, np.newaxis] / scales, axis=1)
        weights, scales = shares.mean(axis=0), statistic @ shares / shares.sum(axis=0)
    return weights, scales


def figure_1(corpus, pages):
    alpha, beta, bin_index = 0.7, 2.5, 23  # 718.75 Hz
    speech = corpus.talker("slt", 120)
    noise = noise_at(10, speech, corpus.noisex("white"))
    parameters = bridge.fit_wmm(speech + noise, (alpha, beta))
    normaliser, noise_scale, lambda_1, lambda_2, pi_2 = parameters[:, bin_index]
    noise_values, speech_values = (bridge.bin_power(x, bin_index) ** (alpha / 2) * normaliser for x in (noise, speech))
    mixtures = {
        "One component, from the clean speech": most_likely_mixture(speech_values, beta, 1),
        "Two, from the clean speech": most_likely_mixture(speech_values, beta, 2),
        "Two, from the noisy speech": ((1 - pi_2, pi_2), (lambda_1, lambda_2)),
    }

    def mixed(mixture, function):
        """`function` is "pdf" or "cdf"."""
        return lambda x: sum(w * getattr(weibull(s, beta), function)(x) for w, s in zip(*mixture, strict=True))

    distances = [scipy.stats.kstest(speech_values, mixed(mixture, "cdf")).statistic for mixture in mixtures.values()]
    rows = [[f"{name}: KS distance", cell] for name, cell in zip(mixtures, numbers(distances), strict=True)]
    rows.append(["Bins in which equation 24's weight is at its upper bound", f"{np.mean(parameters[4] > 0.998):.0%}"])
    pages.table("wmm figure 1", ["Fit", "Measured"], rows)

    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2))
    for axes, values, title in ((left, noise_values, "(a) White noise"), (right, speech_values, "(b) Clean speech")):
        axes.hist(values, 60, density=True, color="#a9bfd6", label="Histogram")
        axes.set(title=title + " at 719 Hz", xlabel="Normalised magnitude", ylabel="Density")
    x = np.linspace(0.001, left.get_xlim()[1], 200)
    left.plot(x, weibull(noise_scale, alpha).pdf(x), "C3", label="Weibull")
    x = np.linspace(0.01, right.get_xlim()[1], 200)
    for (name, mixture), style in zip(mixtures.items(), ("C2:", "C3", "C0--"), strict=True):
        right.plot(x, mixed(mixture, "pdf")(x), style, label=name)
    right.set(yscale="log", ylim=(1e-3, 20))
    left.legend()
    right.legend()
    pages.plot("wmm-figure-1", figure)


def figure_2(corpus, pages):
    alphas, betas = corpus.thinned((0.3, 0.45, 0.64, 0.8, 1.0, 1.2), 2), corpus.thinned((1, 2, 2.7, 4, 5), 2)
    talkers = itertools.cycle(corpus.talker(name, 10) for name in ("p225", "SM2", "SF1", "p226"))
    cases = [
        (speech, noise_at(snr_db, speech, corpus.noisex(noise)))
        for (noise, snr_db), speech in zip(
            itertools.product(corpus.thinned(NOISES, 7), (0, 10, 20)), talkers, strict=False
        )
    ]

    def mos(shape):
        return [pesq_in_pieces(s, bridge.paper_chain(s, n, shape, with_errors=False)[0]) for s, n in cases]

    baseline, *grid = np.mean(in_parallel(mos, [None, *itertools.product(alphas, betas)]), axis=1)
    gains = np.reshape(grid, (len(alphas), len(betas))).T - baseline
    figure, axes = plt.subplots(figsize=(6, 3.4))
    colours = axes.pcolormesh(gains, cmap="RdBu", vmin=-0.3, vmax=0.3)
    for (row, column), gain in np.ndenumerate(gains):
        axes.text(
            column + 0.5, row + 0.5, f"{gain:+.2f}", ha="center", va="center", color="w" if abs(gain) > 0.2 else "k"
        )
    axes.set_xticks(np.arange(len(alphas)) + 0.5, alphas)
    axes.set_yticks(np.arange(len(betas)) + 0.5, betas)
    axes.set(xlabel="alpha", ylabel="beta", title="MOS of the WMM less that of decision-directed")
    figure.colorbar(colours, label="MOS gain").solids.set_rasterized(True)
    pages.plot("wmm-figure-2", figure)


def run(corpus, pages):
    table_1(corpus, pages)
    figure_1(corpus, pages)
    figure_2(corpus, pages)
