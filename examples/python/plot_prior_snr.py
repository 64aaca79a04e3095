"""Plots a recording, and its a priori SNR by the WMM beside that by the decision-directed estimator."""

import argparse

import matplotlib.pyplot as plt
import numpy as np
import quell
import soundfile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording")
    parser.add_argument("picture", help="a .png, .svg or .pdf to write")
    arguments = parser.parse_args()

    samples, rate = soundfile.read(arguments.recording, dtype="float32")
    wmm = quell.analyze(samples, rate, method="wmm", channel=0)
    baseline = quell.analyze(samples, rate, method="dd-lsa", channel=0)
    panels: dict[str, np.ndarray] = {
        "Input power over the noise's": wmm.periodogram / np.maximum(wmm.noise_psd, 1e-30),
        "A priori SNR: Weibull mixture model": wmm.prior_snr,
        "A priori SNR: decision-directed": baseline.prior_snr,
    }

    figure, axes = plt.subplots(len(panels), sharex=True, figsize=(9, 8), layout="constrained")
    for axis, (title, ratio) in zip(axes, panels.items(), strict=True):
        db = 10 * np.log10(np.maximum(ratio, 1e-6))
        mesh = axis.pcolormesh(wmm.time_s, wmm.frequency_hz / 1000, db.T, vmin=-25, vmax=35, rasterized=True)
        axis.set(title=title, ylabel="Frequency (kHz)")
    axes[-1].set(xlabel="Time (s)")
    figure.colorbar(mesh, ax=axes, label="dB")
    figure.savefig(arguments.picture)


if __name__ == "__main__":
    main()
