"""Prints the recordings in a folder that hold speech at a high enough SNR, and says on stderr why the rest do not."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import quell
import soundfile


def reason_to_drop(path: Path, min_snr_db: float) -> str | None:
    try:
        samples, rate = soundfile.read(path, dtype="float32")
        estimate = quell.estimate_snr(samples, rate, channel=0)
    except (soundfile.LibsndfileError, ValueError) as error:
        return str(error)
    if estimate.snr_db is None:
        return estimate.status
    return f"{estimate.snr_db:.1f} dB" if estimate.snr_db < min_snr_db else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--min-snr", type=float, default=20, metavar="DB")
    arguments = parser.parse_args()

    paths = sorted(path for path in arguments.folder.rglob("*") if path.suffix.lower() in (".wav", ".flac", ".ogg"))
    with ThreadPoolExecutor() as pool:  # quell releases the GIL, so threads use every core
        reasons = pool.map(lambda path: reason_to_drop(path, arguments.min_snr), paths)
        for path, reason in zip(paths, reasons, strict=True):
            if reason is None:
                print(path)
            else:
                print(f"dropped {path}: {reason}", file=sys.stderr)


if __name__ == "__main__":
    main()
