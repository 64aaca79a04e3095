"""The default denoiser on inputs that trip denoisers up, where the check needs PESQ or real speech."""

import everyday_cases
import numpy as np
import quell
import scipy.signal
from corpus import RATE, noise_at, read, silence
from measures import band_db, level_db, pesq_in_pieces, resampled, wideband_pesq
from pages import numbers
from workshop import in_parallel


def live(signal, rate=RATE):
    return quell.denoise(signal, rate, causal=True)


def clean_speech(corpus):
    def scored(clean):
        outputs = quell.denoise(clean, RATE), live(clean)
        return [wideband_pesq(clean, y) for y in outputs] + [abs(level_db(y) - level_db(clean)) for y in outputs]

    file_pesq, live_pesq, file_db, live_db = np.mean(in_parallel(scored, [c for c, _ in corpus.voicebank()]), axis=0)
    yield "Clean VoiceBank speech: PESQ, file / live", ">= 4.15", file_pesq, live_pesq
    yield "The same: change of level in dB, file / live", "<= 0.2", file_db, live_db


def openings(corpus):
    def losses(talker):
        speech = corpus.talker(talker, 6)
        envelope = np.convolve(speech**2, np.ones(160), "same")
        speech = speech[np.argmax(envelope > 0.05 * envelope.max()) :]
        noisy = speech + noise_at(15, speech, corpus.noisex("pink"))
        late = np.concatenate([silence(60), speech]) + np.resize(noisy - speech, 60 * RATE + len(speech))
        first = level_db(speech[:RATE])
        return (
            first - level_db(quell.denoise(noisy, RATE)[:RATE]),
            first - level_db(live(noisy)[:RATE]),
            level_db(speech[: 2 * RATE]) - level_db(live(late)[60 * RATE : 62 * RATE]),
        )

    in_file, in_stream, after_minute = np.max(in_parallel(losses, corpus.talkers()), axis=0)
    yield "Speech from the first sample: dB lost in 1 s, worst talker, file / live", "<= 0.5 / 3", in_file, in_stream
    yield "The first word after a minute of noise: dB lost in 2 s, worst talker", "<= 2", after_minute


def disturbances(corpus):
    def changes(case):
        speech = corpus.talker(case[0], 40)
        noisy = speech + noise_at(10, speech, corpus.noisex(case[1]))
        time = np.arange(len(noisy)) / RATE

        def change(signal, part):
            output = live(signal)[-len(noisy) :]
            return pesq_in_pieces(speech[part], output[part]) - pesq_in_pieces(speech[part], live(noisy)[part])

        rumble = scipy.signal.sosfilt(scipy.signal.butter(8, 30, fs=RATE, output="sos"), corpus.noisex("white"))
        hums = [np.sqrt(2) * speech.std() * np.cos(2 * np.pi * hz * time) for hz in (0, 50, 60)]
        hums.append(noise_at(0, speech, rumble))
        click = noisy + (time == 5)
        return (
            *[change(np.concatenate([np.tile(noisy, 15) * gain, noisy]), time >= 30) for gain in (31.6, 1 / 31.6)],
            change(click, (time >= 5.1) & (time < 15.1)),
            *[change(noisy + hum, time < 20) for hum in hums],
            *[band_db(hum, RATE, 0, 64) - band_db(live(noisy + hum), RATE, 0, 64) for hum in hums],
        )

    cases = corpus.thinned([("slt", "pink"), ("bdl", "f16"), ("p226", "factory2"), ("p225", "white")], 4)
    means = np.mean(in_parallel(changes, cases), axis=0)
    yield "30 s after ten minutes 30 dB louder / quieter: change of PESQ", "within 0.05", *means[:2]
    yield "The 10 s after a full-scale click: change of PESQ", "none", means[2]
    yield "DC / 50 Hz / 60 Hz / rumble as loud as the speech: change of PESQ", "none", *means[3:7]
    yield "The same: dB removed", ">= 15", *means[7:]


def rates(corpus):
    noises = [read(path) for path in corpus.files("fullband/noise")]
    speeches = [read(path) for path in corpus.thinned(corpus.files("fullband/speech"), 6)]
    pairs = [(speech, speech + noise_at(10, speech, noise)) for speech in speeches for noise in noises]

    def quality(pair, rate, band_rate):
        """PESQ at 16 kHz, after cutting the band to that of `band_rate` and denoising at `rate`."""
        clean, noisy = (resampled(signal, 48000, band_rate) for signal in pair)
        output = resampled(live(resampled(noisy, band_rate, rate), rate), rate, RATE)
        clean = resampled(clean, band_rate, RATE)
        return wideband_pesq(clean[: len(output)], output[: len(clean)])

    def mean_quality(rate, band_rate):
        return np.mean(in_parallel(lambda pair: quality(pair, rate, band_rate), pairs))

    def top_band_loss(pair):
        frames = [np.abs(scipy.signal.stft(x, nperseg=1536)[2][256:]) ** 2 for x in (pair[0], live(pair[1], 48000))]
        clean, output = (frame.sum(axis=0) for frame in frames)
        consonants = clean > 0.1 * clean.max()
        return 10 * np.log10(clean[consonants].sum() / output[consonants].sum())

    yield (
        "Full-band speech: PESQ at 16 / 44.1 / 48 kHz",
        "equal",
        *[mean_quality(r, 48000) for r in (RATE, 44100, 48000)],
    )
    yield (
        "Telephone-band speech: PESQ at 8 / 16 / 48 kHz",
        "equal",
        *[mean_quality(r, 8000) for r in (8000, RATE, 48000)],
    )
    yield "Consonants above 8 kHz: dB lost", "little", np.mean(in_parallel(top_band_loss, pairs))


def run(corpus, pages):
    rows = [
        [case, aim, " / ".join(numbers(values))]
        for cases in (clean_speech, openings, disturbances, rates, *everyday_cases.ALL)
        for case, aim, *values in cases(corpus)
    ]
    pages.table("hard cases", ["Case", "Aim", "Measured"], rows)
