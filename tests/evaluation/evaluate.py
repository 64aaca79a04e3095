"""Measures quell and its peers, and writes the tables and plots of docs/. Start it with ./run.sh evaluate."""

import argparse
import importlib
import os
import pathlib
import shutil

from systems import SYSTEMS

SECTIONS = (
    "scoreboard",
    "hard_cases",
    "recognition",
    "transcription",
    "blind_snr",
    "detection",
    "wmm_paper",
    "gmm_paper",
    "picture",
)


def main():
    parser = argparse.ArgumentParser(prog="./run.sh evaluate", description=__doc__)
    parser.add_argument("data", type=pathlib.Path, help="the folder of audio sets; see docs/evaluation.md")
    parser.add_argument("--quick", action="store_true", help="use a small part of each set, and leave docs/ alone")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument(
        "--systems",
        nargs="+",
        choices=SYSTEMS,
        default=SYSTEMS,
        help="in the tables that compare systems, renew the rows of these and keep the others",
    )
    parser.add_argument("--build", type=pathlib.Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    # The work is spread over processes, so numpy must not start threads. It reads this when it is imported.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ["QUELL_BRIDGE"] = str(arguments.build / "lib/libquell_bridge.so")
    os.environ.setdefault("QUELL_CACHE", str(arguments.build / "evaluation/cache"))
    os.makedirs(os.environ["QUELL_CACHE"], exist_ok=True)
    docs = pathlib.Path(__file__).parents[2] / "docs"
    if arguments.quick:
        docs = shutil.copytree(docs, arguments.build / "evaluation/quick", dirs_exist_ok=True)

    corpus = importlib.import_module("corpus").Corpus(arguments.data, arguments.quick)
    pages = importlib.import_module("pages").Pages(docs, tuple(dict.fromkeys(arguments.systems)))
    for section in arguments.only:
        importlib.import_module(section).run(corpus, pages)
    print("The pages are in", docs)


if __name__ == "__main__":
    main()
