"""The word error rate of a recogniser that was trained on clean speech, in place of the GMM paper's Tables 2-4."""

import functools

import bridge
import numpy as np
import pocketsphinx
from corpus import RATE, noise_at, read, silence
from measures import resampled
from workshop import cached, in_parallel

MODEL = "/usr/share/pocketsphinx/test/data/tidigits"  # Debian's pocketsphinx-testdata
WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
NOISES = ("white", "babble", "factory1", "f16")
SNRS_DB = (0, 5, 10, 20, 30, 50)
DIGIT_RATE = 8000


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


def edit_distance(truth, heard):
    costs = list(range(len(heard) + 1))
    for i, word in enumerate(truth, 1):
        previous, costs = costs, [i]
        for j, other in enumerate(heard):
            costs.append(min(previous[j] + (word != other), previous[j + 1] + 1, costs[j] + 1))
    return costs[-1]


def run(corpus, pages):
    noises = [resampled(corpus.noisex(name), RATE, DIGIT_RATE) for name in NOISES]
    cases = [
        (words, audio, noise, 3000 * i) for i, (words, audio) in enumerate(digit_strings(corpus)) for noise in noises
    ]

    def errors(snr_db, options):
        def percent(case):
            words, audio, noise, offset = case
            noisy = audio + noise_at(snr_db, audio, noise, offset)
            output = noisy if options is None else bridge.denoise(noisy, DIGIT_RATE, **options)
            return 100 * edit_distance(words, recognise(output)) / len(words)

        return np.array(in_parallel(percent, cases))

    unprocessed = [errors(snr_db, None) for snr_db in SNRS_DB]
    rows = [["Unprocessed", *(f"{wer.mean():.1f}" for wer in unprocessed)]]
    systems = {"`default`, causal": {"causal": True}} | {f"`{name}`": {"method": name} for name in bridge.METHODS}
    for name, options in systems.items():
        rows.append([name])
        for snr_db, before in zip(SNRS_DB, unprocessed, strict=True):
            after = errors(snr_db, options)
            change_by_string = (after - before).reshape(-1, len(NOISES)).mean(axis=1)
            margin = 1.96 * change_by_string.std(ddof=1) / np.sqrt(len(change_by_string))
            rows[-1].append(f"{after.mean():.1f} ± {margin:.1f}")
    pages.table("word error rate", ["Word error rate, %", *(f"{snr_db} dB" for snr_db in SNRS_DB)], rows)
