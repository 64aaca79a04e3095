"""The word error rate of a recogniser that was trained on clean speech, in place of the GMM paper's Tables 2-4."""

import functools

import numpy as np
import pocketsphinx
import quell
from corpus import RATE, noise_at, read, silence
from measures import edit_distance, margin_of_mean, resampled
from systems import METHODS, UNPROCESSED
from workshop import cached, in_parallel

MODEL = "/usr/share/pocketsphinx/test/data/tidigits"  # Debian's pocketsphinx-testdata
WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
NOISES = ("white", "babble", "factory1", "f16")
SNRS_DB = (0, 5, 10, 20, 30, 50)
DIGIT_RATE = 8000
ALSO_CAUSAL = ("default", "gmm-map", "gmm-cdf")  # live, these differ most from a file


def digit_strings(corpus):
    """(words, audio): five digits from one talker, with pauses."""
    random, paths, strings = np.random.default_rng(1), corpus.files("digits"), []
    for talker in sorted({path.name.split("_")[1] for path in paths}):
        own = random.permutation([path for path in paths if path.name.split("_")[1] == talker])
        for group in own.reshape(-1, 5):
            parts = [part for path in group for part in (read(path), silence(random.uniform(0.2, 0.4), DIGIT_RATE))]
            audio = np.concatenate([silence(0.5, DIGIT_RATE), *parts])
            strings.append(([WORDS[int(path.name[0])] for path in group], 0.03 * audio / audio.std()))
    return corpus.thinned(strings, 15)


@functools.cache
def _decoder():
    return pocketsphinx.Decoder(
        hmm=f"{MODEL}/hmm",
        dict=f"{MODEL}/lm/tidigits.dic",
        lm=f"{MODEL}/lm/tidigits.lm.bin",
        samprate=DIGIT_RATE,
        dither=False,
        loglevel="FATAL",
    )


@cached
def recognise(signal):
    decoder = _decoder()
    decoder.reinit_feat()  # or it would carry its estimate of the noise over from the last utterance
    decoder.start_utt()
    decoder.process_raw(np.clip(np.round(signal * 32768), -32768, 32767).astype(np.int16).tobytes(), full_utt=True)
    decoder.end_utt()
    return decoder.hyp().hypstr.replace("oh", "zero").split() if decoder.hyp() else []


def error_rates(corpus, snr_db, options):
    """In percent, for each string, over all noises. `options` are quell's, or None for unprocessed audio."""
    noises = [resampled(corpus.noisex(name), RATE, DIGIT_RATE) for name in NOISES]
    cases = [
        (words, audio, noise, 3000 * i) for i, (words, audio) in enumerate(digit_strings(corpus)) for noise in noises
    ]

    def percent(case):
        words, audio, noise, offset = case
        noisy = audio + noise_at(snr_db, audio, noise, offset)
        output = noisy if options is None else quell.denoise(noisy, DIGIT_RATE, **options)
        return 100 * edit_distance(words, recognise(output)) / len(words)

    return np.reshape(in_parallel(percent, cases), (-1, len(NOISES))).mean(axis=1)


def run(corpus, pages):
    unprocessed = {snr_db: error_rates(corpus, snr_db, None) for snr_db in SNRS_DB}

    def cells(options):
        for snr_db, before in unprocessed.items():
            after = error_rates(corpus, snr_db, options)
            yield f"{after.mean():.1f} ± {margin_of_mean(after - before):.1f}"

    rows = [[UNPROCESSED, *(f"{rates.mean():.1f}" for rates in unprocessed.values())]]
    for name in (name for name in pages.systems if name in METHODS):
        rows.append([f"`{name}`", *cells({"method": name})])
        if name in ALSO_CAUSAL:
            rows.append([f"`{name}`, causal", *cells({"method": name, "causal": True})])
    pages.renew("word error rate", ["Word error rate, %", *(f"{snr_db} dB" for snr_db in SNRS_DB)], rows)
