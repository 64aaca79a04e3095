"""Draws quality against CPU from the tables of docs/quality.md and docs/speed.md. It measures nothing."""

import pathlib

import matplotlib.pyplot as plt
from pages import Pages
from systems import METHODS, PEER_NAMES, UNPROCESSED, system_of

SETS = {"voicebank causal": "VoiceBank+DEMAND", "noise causal": "Everyday noises"}
SHOWN = ("default", "statistical", "wmm", *PEER_NAMES)  # the other methods would crowd these out


def column(pages, table, heading):
    """By system. Of a system's rows, the first has its usual setting."""
    header, rows = pages.read(table)
    return {system_of(row[0]): float(row[header.index(heading)].replace(" ", "")) for row in reversed(rows)}


def run(_corpus, pages):
    microseconds = column(pages, "cpu", "16 kHz")
    figure, panels = plt.subplots(1, len(SETS), figsize=(9, 3.6))
    for axes, (table, title) in zip(panels, SETS.items(), strict=True):
        pesq = column(pages, table, "PESQ")
        axes.axhline(pesq[UNPROCESSED], color="0.5", linestyle="--", linewidth=1)
        axes.text(0.02, pesq[UNPROCESSED], UNPROCESSED, color="0.4", va="bottom", transform=axes.get_yaxis_transform())
        for name in (name for name in SHOWN if name in pesq and name in microseconds):
            label, colour = (f"quell {name}", "C3") if name in METHODS else (name, "C0")
            point = microseconds[name], pesq[name]
            axes.plot(*point, "o", color=colour)
            side, offset = ("left", 6) if point[0] < max(microseconds.values()) / 10 else ("right", -6)
            axes.annotate(label, point, (offset, -3), textcoords="offset points", ha=side, color=colour)
        axes.set(title=title, xscale="log", xlabel="CPU for a second of 16 kHz audio, live (µs)")
        axes.margins(0.07, 0.12)
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="PESQ (higher is better)")
    pages.plot("quality-against-cpu", figure)


if __name__ == "__main__":
    run(None, Pages(pathlib.Path(__file__).parents[2] / "docs"))
