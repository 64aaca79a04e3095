import math
import os
import platform
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
import quell
import soundfile
from conftest import ROOT

RATE = 16000
TYPES = (np.float32, np.float64, np.int16)


def error_db(signal, reference):
    return 10 * np.log10(np.mean((signal - reference) ** 2) / np.mean(reference**2) + 1e-30)


def as_type(samples, dtype):
    return np.round(samples * 32768).astype(dtype) if dtype == np.int16 else samples.astype(dtype)


def as_floats(samples):
    return samples / 32768 if samples.dtype == np.int16 else samples


@pytest.mark.parametrize("method", quell.METHODS)
def test_every_method_removes_noise(speech, noisy, method):
    assert error_db(quell.denoise(noisy, RATE, method=method), speech) < -12


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("method", ["default", "wmm-batch"])
def test_each_type_and_channel_gives_the_same(noisy, dtype, method):
    stereo = as_type(np.stack([noisy[::-1], noisy], axis=1), dtype)
    clean = quell.denoise(stereo, RATE, method=method)
    assert (clean.shape, clean.dtype) == (stereo.shape, dtype)
    assert error_db(as_floats(clean[:, 1]), quell.denoise(noisy, RATE, method=method)) < -50
    expected = quell.estimate_snr(noisy, RATE)
    assert quell.estimate_snr(stereo, RATE, channel=1).snr_db == pytest.approx(expected.snr_db, abs=0.02)
    assert error_db(quell.analyze(stereo, RATE, channel=1).noise_psd, quell.analyze(noisy, RATE).noise_psd) < -30


def test_the_layout_in_memory_does_not_matter(noisy):
    stereo = np.stack([noisy, noisy[::-1]], axis=1)
    unaligned = np.frombuffer(b"\0" + stereo.tobytes(), np.float32, offset=1).reshape(-1, 2)
    for same in (np.asfortranarray(stereo), stereo.astype(">f4"), stereo.repeat(2, axis=0)[::2], unaligned):
        assert np.array_equal(quell.denoise(same, RATE), quell.denoise(stereo, RATE))


@pytest.mark.parametrize("shape", [(0,), (1,), (100,), (0, 2), (1, 2), (100, 1)])
def test_short_recordings(shape):
    assert quell.denoise(np.ones(shape), RATE).shape == shape
    assert quell.estimate_snr(np.ones(shape), RATE, channel=0).snr_db is None
    assert len(quell.analyze(np.ones(shape), RATE, channel=0).gain) == 0


def test_int16_saturates(noisy):
    clipped = as_type(np.clip(8 * noisy, -0.999, 0.999), np.int16)
    floats = quell.denoise(as_floats(clipped), RATE)
    assert np.abs(floats).max() > 1
    assert np.abs(quell.denoise(clipped, RATE) - np.clip(floats * 32768, -32768, 32767)).max() < 0.51


def test_each_option_is_passed_on(noisy, noise):
    stereo = np.stack([noisy, noisy[::-1]], axis=1)
    plain = quell.denoise(stereo, RATE)
    for option in ("low_latency", "link_channels", "causal"):
        assert not np.array_equal(quell.denoise(stereo, RATE, **{option: True}), plain)
    assert not np.array_equal(quell.denoise(stereo, RATE, noise=noise), plain)
    assert not np.array_equal(quell.denoise(stereo, RATE, max_attenuation_db=math.inf), plain)
    assert error_db(quell.denoise(stereo, np.int64(RATE), max_attenuation_db=0), stereo) < -100


@pytest.mark.parametrize("dtype", TYPES)
def test_a_live_denoiser_gives_the_causal_result(noisy, dtype):
    stereo = as_type(np.stack([noisy, noisy[::-1]], axis=1), dtype)
    denoiser = quell.Denoiser(RATE, channels=2)
    denoiser.process(stereo[:1000])
    denoiser.reset()
    blocks = [denoiser.process(block) for block in np.split(stereo, [0, 1, 8, 488, 10_000])]
    live = np.concatenate([*blocks, denoiser.flush()])[denoiser.latency_samples :]
    assert live.dtype == dtype
    assert np.array_equal(live, quell.denoise(stereo, RATE, causal=True))


def test_the_controls_of_a_live_denoiser(noise):
    denoiser = quell.Denoiser(RATE)
    denoiser.prime(as_type(noise, np.int16))
    assert denoiser.levels().noise_dbfs == pytest.approx(10 * np.log10(noise.var()), abs=2)
    denoiser.set_max_attenuation_db(6)
    assert 20 * np.log10(denoiser.process(noise)[RATE:].std() / noise.std()) == pytest.approx(-6, abs=1)


@pytest.mark.parametrize("method", quell.SNR_METHODS)
def test_the_meter(noisy, method):
    estimate = quell.estimate_snr(noisy, RATE, method=method)
    assert (estimate.status, estimate.snr_db) == ("ok", pytest.approx(10, abs=3))
    assert quell.estimate_snr(np.zeros(RATE), RATE, method=method).status == "silent"


def test_the_measures_that_need_no_speech():
    square = np.where(np.arange(RATE) % 100 < 25, 1.0, -0.5)
    estimate = quell.estimate_snr(square, 8 * RATE)
    assert (estimate.duration_s, estimate.sample_rate, estimate.peak_dbfs) == (0.125, 8 * RATE, 0)
    assert estimate.clipped_fraction == 0.25 and estimate.bandwidth_hz > 0 and estimate.speech_band_snr_db is None


def test_speech_segments(noisy, noise):
    segments = quell.speech_segments(np.concatenate([noise[: 2 * RATE], noisy, noise[: 2 * RATE]]), RATE)
    assert segments[0].start_s == pytest.approx(2, abs=0.5)
    assert segments[-1].end_s == pytest.approx(2 + len(noisy) / RATE, abs=0.5)


@pytest.mark.parametrize("method", quell.METHODS)
def test_an_analysis_has_a_row_for_every_hop(noisy, noise, method):
    samples = np.concatenate([noisy, np.zeros(RATE, np.float32), noisy])
    bins = quell.analyze(samples, RATE, method=method)
    hop_s = bins.time_s[0]
    assert bins.time_s == pytest.approx(hop_s * np.arange(1, len(samples) // round(hop_s * RATE) + 1))
    assert bins.frequency_hz[[0, -1]] == pytest.approx([0, RATE / 2])
    for table in (bins.periodogram, bins.noise_psd, bins.prior_snr, bins.gain):
        assert table.shape == (len(bins.time_s), len(bins.frequency_hz)) and np.isfinite(table).all()
    gap = np.abs(bins.time_s - len(noisy) / RATE - 0.5) < 0.45
    assert bins.silent[gap].all() and (bins.gain[gap] == 1).all() and bins.silent.sum() * hop_s < 1.1
    assert 10 * np.log10(np.median(bins.noise_psd[-100:]) / noise.var()) == pytest.approx(0, abs=4)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: quell.denoise(np.stack([x, x]), RATE), "transpose"),
        (lambda x: quell.estimate_snr(x[None], RATE), "transpose"),
        (lambda x: quell.Denoiser(RATE, channels=2).process(np.stack([x, x])), "transpose"),
        (lambda x: quell.Denoiser(RATE, channels=2).process(x), r"\(samples, 2\)"),
        (lambda x: quell.denoise(x[:, None, None], RATE), "shape"),
        (lambda x: quell.denoise(x.astype(np.int32), RATE), "not int32"),
        (lambda x: quell.denoise("talk.wav", RATE), "float32"),
        (lambda x: quell.denoise(x, 1000), "4000 to 384000"),
        (lambda x: quell.analyze(x, math.nan), "4000 to 384000"),
        (lambda x: quell.denoise(x, RATE, method="best"), "statistical"),
        (lambda x: quell.denoise(x, RATE, max_attenuation_db=-1), "attenuation"),
        (lambda x: quell.denoise(x, RATE, noise=np.ones((RATE, 2))), r"\(samples, 1\)"),
        (lambda x: quell.estimate_snr(np.ones((RATE, 2)), RATE), "channel="),
        (lambda x: quell.estimate_snr(x, RATE, channel=1), "from 0 to 0"),
        (lambda x: quell.Denoiser(RATE, channels=65), "64"),
        (lambda x: quell.Denoiser(RATE, method="wmm-batch"), "whole recording"),
        (lambda x: quell.Denoiser(RATE).set_max_attenuation_db(math.nan), "0 dB or more"),
    ],
)
def test_bad_input_is_a_value_error(noisy, call, words):
    with pytest.raises(ValueError, match=words):
        call(noisy)


@pytest.mark.parametrize("dtype", TYPES)
def test_only_the_result_is_a_new_array(noisy, dtype):
    samples = as_type(noisy, dtype)
    tracemalloc.start()
    quell.denoise(samples, RATE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert samples.nbytes <= peak < 1.1 * samples.nbytes


@pytest.mark.parametrize(
    "call", [quell.denoise, quell.estimate_snr, quell.analyze, lambda x, rate: quell.Denoiser(rate).process(x)]
)
def test_other_threads_run_meanwhile(noisy, call):
    """With so long a switch interval, this thread goes on before the worker ends only if a call releases the GIL."""
    stop = []
    calls = []

    def work():
        while not stop and len(calls) < 200:
            calls.append(call(noisy, RATE) is not None)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    worker = threading.Thread(target=work)
    worker.start()
    stop.append(True)
    worker.join()
    sys.setswitchinterval(interval)
    assert len(calls) < 200


def in_new_process(tmp_path, instruction_set, samples):
    np.save(tmp_path / "in.npy", samples)
    script = (
        "import numpy, quell; x = numpy.load('in.npy'); print(quell.instruction_set());"
        "numpy.save('out.npy', [quell.denoise(x, 16000, method=method) for method in quell.METHODS])"
    )
    environment = os.environ | {"QUELL_INSTRUCTION_SET": instruction_set}
    return subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other architectures have one build")
@pytest.mark.parametrize("instruction_set", ["sse2", "avx2"])
def test_each_instruction_set_gives_the_same(tmp_path, noisy, instruction_set):
    result = in_new_process(tmp_path, instruction_set, noisy)
    if "can only be one of" in result.stderr:
        pytest.skip("this build or this CPU lacks it")
    assert result.stdout.strip() == instruction_set
    for method, clean in zip(quell.METHODS, np.load(tmp_path / "out.npy"), strict=True):
        assert error_db(clean, quell.denoise(noisy, RATE, method=method)) < -50, method


def test_an_unknown_instruction_set_is_refused(tmp_path, noisy):
    assert "can only be one of: " in in_new_process(tmp_path, "mmx", noisy).stderr


def run_example(name, *arguments):
    command = [sys.executable, ROOT / "examples/python" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_example_that_screens_a_corpus(tmp_path, speech, noisy, noise):
    for name, samples in {"good": speech + noise / 10, "noisy": noisy, "empty": 0 * noise}.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)
    (tmp_path / "broken.wav").write_text("not audio")
    assert run_example("screen_corpus.py", tmp_path, "--min-snr", "13").splitlines() == [str(tmp_path / "good.wav")]


def test_the_example_that_plots_two_estimators(tmp_path, noisy):
    soundfile.write(tmp_path / "noisy.wav", noisy, RATE)
    run_example("plot_prior_snr.py", tmp_path / "noisy.wav", tmp_path / "plot.svg")
    assert (tmp_path / "plot.svg").read_text().count("<image") >= 3
