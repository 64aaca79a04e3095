"""Whisper's word errors on sentences in noise, before and after the default denoiser.

The sentences have no transcripts, so the reference is the model's own transcript of the clean audio.
"""

import functools
import re

import numpy as np
import quell
import torch
import transformers
from corpus import RATE, noise_at, read, silence
from measures import edit_distance, margin_of_mean
from systems import UNPROCESSED
from workshop import cached, in_parallel

MODEL = "openai/whisper-tiny"
SNRS_DB = (0, 10, 20, 30)
LONGEST_S = 29  # the model always works on 30 s, so a short passage costs as much as a long one
MOST_TOKENS = 140  # more than any passage has; it ends a transcript that repeats itself
GENTLE_DB = 10


@functools.cache
def _whisper():
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    model = transformers.WhisperForConditionalGeneration.from_pretrained(MODEL)
    return transformers.WhisperProcessor.from_pretrained(MODEL), model


@cached
def transcribe(*signals):
    """Each signal's words, by greedy search. Several together are much faster than one by one."""
    processor, model = _whisper()
    features = processor(list(signals), sampling_rate=RATE, return_tensors="pt").input_features
    tokens = model.generate(features, language="en", task="transcribe", max_new_tokens=MOST_TOKENS)
    return [re.findall(r"[\w']+", text.lower()) for text in processor.batch_decode(tokens, skip_special_tokens=True)]


def passages(corpus, count):
    """Whole sentences of one talker each, with no sentence in two passages. The talkers take turns."""
    found = []
    for talker in corpus.talkers():
        turn, parts = 0, []
        for sentence in map(read, corpus.files("speech", talker + "_*")):
            if sum(map(len, parts)) + len(sentence) > LONGEST_S * RATE:
                found.append((turn, np.concatenate(parts)))
                turn, parts = turn + 1, []
            parts += [sentence, silence(0.1)]
    return [audio for _, audio in sorted(found, key=lambda item: item[0])][:count]


def run(corpus, pages):
    if "default" not in pages.systems:
        return
    noises = corpus.thinned([read(path) for path in corpus.files("noise")], 9)
    clean = passages(corpus, len(noises))
    [references] = in_parallel(lambda signals: transcribe(*signals), [clean])

    def error_rates(denoise):
        """For each SNR and passage. A transcript that runs wild counts as all wrong, and no more."""

        def at(snr_db):
            noisy = [speech + noise_at(snr_db, speech, noise) for speech, noise in zip(clean, noises, strict=True)]
            pairs = zip(references, transcribe(*map(denoise, noisy)), strict=True)
            return [100 * min(edit_distance(truth, heard) / len(truth), 1) for truth, heard in pairs]

        return np.array(in_parallel(at, SNRS_DB))

    unprocessed = error_rates(lambda signal: signal)
    rows = [[UNPROCESSED, *(f"{rates.mean():.1f}" for rates in unprocessed)]]
    for label, limit_db in (("`default`", None), (f"`default`, limit {GENTLE_DB} dB", GENTLE_DB)):
        rates = error_rates(lambda signal, db=limit_db: quell.denoise(signal, RATE, max_attenuation_db=db))
        pairs = zip(rates, unprocessed, strict=True)
        rows.append([label, *(f"{after.mean():.1f} ± {margin_of_mean(after - before):.1f}" for after, before in pairs)])
    pages.table("whisper", ["Word error rate, %", *(f"{snr_db} dB" for snr_db in SNRS_DB)], rows)
