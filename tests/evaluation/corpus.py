"""The audio sets, and the mixtures that are made from them. docs/evaluation.md describes the data folder."""

import dataclasses
import functools
import pathlib

import numpy as np
import soundfile

RATE = 16000
FULL_RATE = 48000


@functools.lru_cache(maxsize=4096)
def read(path):
    return soundfile.read(path, dtype="float32")[0]


def noise_at(snr_db, speech, noise, offset=0):
    """The noise, repeated to the speech's length and scaled to an SNR by whole-signal power, less DC."""
    noise = np.resize(np.roll(noise, -offset), len(speech))
    return (noise * (speech.std() / noise.std() * 10 ** (-snr_db / 20))).astype(np.float32)


def silence(seconds, rate=RATE):
    return np.zeros(round(seconds * rate), np.float32)


def true_snr_db(clean, noisy):
    return 10 * np.log10(clean.var() / (noisy - clean).var())


@dataclasses.dataclass(frozen=True)
class Corpus:
    root: pathlib.Path
    quick: bool

    def files(self, folder, pattern="*"):
        found = sorted(p for p in (self.root / folder).glob(pattern) if p.suffix in (".flac", ".wav"))
        if not found:
            raise SystemExit(f"no audio matches {self.root / folder / pattern}; see docs/evaluation.md")
        return found

    def thinned(self, items, step):
        return items[::step] if self.quick else items

    def noisex(self, name):
        return read(self.files("noisex", name + ".*")[0])

    def talkers(self):
        return sorted({path.name.split("_")[0] for path in self.files("speech")})

    def talker(self, name, seconds, first=0):
        """One talker's sentences in a row, from the `first`."""
        paths = self.files("speech", name + "_*")
        sentences = [read(path) for path in paths[first % len(paths) :] + paths[: first % len(paths)]]
        return np.resize(np.concatenate(sentences), round(seconds * RATE))

    def voicebank(self):
        return [
            (read(path), read(self.root / "voicebank/noisy" / path.name))
            for path in self.thinned(self.files("voicebank/clean"), 40)
        ]

    def noizeus(self, snr_db, noise="*"):
        """It has 0 to 15 dB. Beyond them, the noise is taken out of the nearest set's files and scaled."""
        nearest_db = min(max(snr_db, 0), 15)
        pairs = [
            (read(self.files("noizeus/clean", path.name[:4] + ".*")[0]), read(path))
            for path in self.thinned(self.files("noizeus", f"{noise}_{nearest_db}dB/*"), 10)
        ]
        extra = 10 ** ((nearest_db - snr_db) / 20) - 1
        return [(clean, noisy + extra * (noisy - clean)) for clean, noisy in pairs]

    def mixtures(self, folder, snrs_db, seconds, repeats=1, lead_s=0.0):
        """(clean, noisy) for each noise of a folder at each SNR, with the talkers taking turns."""
        random, talkers, pairs = np.random.default_rng(1), self.talkers(), []
        for path in self.files(folder):
            for snr_db in list(snrs_db) * repeats:
                speech = self.talker(talkers[random.integers(len(talkers))], seconds - lead_s, random.integers(60))
                clean = np.concatenate([silence(lead_s), speech])
                offset = random.integers(len(read(path)) - len(clean))
                pairs.append((clean, clean + noise_at(snr_db, clean, read(path), offset)))
        return self.thinned(pairs, 9)

    def full_band(self, snrs_db):
        """(clean, noisy) at 48 kHz for each sentence in each noise, with the SNRs taking turns."""
        random, pairs = np.random.default_rng(1), []
        for i, speech in enumerate(map(read, self.files("fullband/speech"))):
            for j, noise in enumerate(map(read, self.files("fullband/noise"))):
                offset = random.integers(len(noise) - len(speech))
                pairs.append((speech, speech + noise_at(snrs_db[(i + j) % len(snrs_db)], speech, noise, offset)))
        return self.thinned(pairs, 7)
