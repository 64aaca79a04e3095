"""What is read, and how the output follows the input."""

import pathlib
import struct

import numpy as np
import pytest
import soundfile
from audio import RATE, SPEECH, UNCHANGED, decode, level_db, load, probe, read, resembles, save, tool


@pytest.mark.parametrize(
    ("name", "container", "subtype"),
    [
        *[("a.wav", "WAV", s) for s in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")],
        ("a.wav", "WAVEX", "PCM_24"),
        ("a.wav", "RF64", "PCM_16"),
        ("a.aiff", "AIFF", "PCM_S8"),
        ("a.au", "AU", "PCM_24"),
        ("a.w64", "W64", "PCM_24"),
        ("a.caf", "CAF", "FLOAT"),
        ("a.sph", "NIST", "PCM_16"),
        ("a.flac", "FLAC", "PCM_16"),
        ("a.flac", "FLAC", "PCM_24"),
    ],
)
def test_lossless_formats_come_back_as_they_were(quell, noisy, name, container, subtype):
    soundfile.write(
        name, np.clip(np.stack([noisy, -8 * noisy], axis=1), -0.999, 0.999), 22050, subtype, format=container
    )
    quell("denoise", name, "out_" + name, *UNCHANGED)
    info = soundfile.info("out_" + name)
    assert (info.format, info.subtype, info.samplerate, info.channels) == (container, subtype, 22050, 2)
    assert np.abs(read("out_" + name) - read(name)).max() < 1e-6


@pytest.mark.parametrize("extension", ["wav", "aiff", "flac", "ogg", "opus", "mp3"])
def test_what_ffmpeg_writes_keeps_its_length_and_title(quell, noisy, extension):
    tool(f"ffmpeg -i noisy.wav -metadata title=Sense -b:a 64k in.{extension}")
    quell("denoise", f"in.{extension}", f"out.{extension}")
    with soundfile.SoundFile(f"out.{extension}") as output, soundfile.SoundFile(f"in.{extension}") as source:
        assert (output.frames, output.subtype, output.title) == (source.frames, source.subtype, "Sense")
        after, before = (1 - np.corrcoef(file.read()[: len(SPEECH)], SPEECH)[0, 1] for file in (output, source))
        assert after < 0.8 * before  # whatever the level, which LAME lowers by 5 %


@pytest.mark.parametrize(
    ("subtype", "output", "expected"),
    [
        ("PCM_24", "o.FLAC", ("FLAC", "PCM_24")),
        ("FLOAT", "o.flac", ("FLAC", "PCM_24")),
        ("PCM_U8", "o.flac", ("FLAC", "PCM_16")),
        ("ULAW", "o.flac", ("FLAC", "PCM_16")),
        ("PCM_16", "o.aif", ("AIFF", "PCM_16")),
        ("PCM_16", "o.ogg", ("OGG", "VORBIS")),
        ("PCM_16", "o.opus", ("OGG", "OPUS")),
        ("PCM_16", "o.mp3", ("MP3", "MPEG_LAYER_III")),
    ],
)
def test_the_extension_chooses_the_format(quell, noisy, subtype, output, expected):
    soundfile.write("in.wav", noisy, RATE, subtype)
    quell("denoise", "in.wav", output)
    assert (soundfile.info(output).format, soundfile.info(output).subtype) == expected


def test_a_big_endian_extensible_wav(quell, noisy):
    tool("sox noisy.wav -B -b 32 in.wav")
    wav = bytearray(pathlib.Path("in.wav").read_bytes())
    wav[44:60] = struct.pack(">IHH", 1, 0, 16) + bytes.fromhex("800000aa00389b71")  # sox leaves the GUID little-endian
    pathlib.Path("in.wav").write_bytes(wav)
    quell("denoise", "in.wav", "out.wav", *UNCHANGED)
    assert np.abs(read("out.wav") - noisy).max() < 1e-6


@pytest.mark.parametrize("encoding", ["-b 8", "-b 16", "-b 24", "-e float", "-e a-law"])
def test_a_big_endian_wav_as_sox_writes_it(quell, noisy, encoding):
    tool(f"sox noisy.wav -B {encoding} in.wav")
    quell("denoise", "in.wav", "out.aiff", *UNCHANGED)
    assert np.abs(read("out.aiff") - noisy).max() < 0.03


@pytest.mark.parametrize("length", [0, 1, 100])
@pytest.mark.parametrize("output", ["out.wav", "out.flac"])
def test_tiny_files(quell, noisy, length, output):
    soundfile.write("in.wav", noisy[:length], RATE)
    quell("denoise", "in.wav", output, "--plot", "plot.svg")
    assert len(tool(f"sox {output} -t s16 -")) == 2 * length


def test_float_far_over_full_scale_is_never_clipped(quell, refused, noisy):
    soundfile.write("in.wav", 32768 * noisy, RATE, "FLOAT")
    refused("denoise", "in.wav", "out.flac", words=["full scale"])
    quell("denoise", "in.wav", "out.wav")
    assert np.abs(read("out.wav")).max() > 5000


def test_clipped_samples_are_counted(quell, noisy):
    noisy[[100, 2000, 30000]] = 1.5, -2, 3
    soundfile.write("in.wav", noisy, RATE, "FLOAT")
    summary = quell("denoise", "in.wav", "out.flac", *UNCHANGED).stderr
    assert b"3 samples clipped" in summary and b"rounded to 24 bits" in summary
    assert np.abs(read("out.flac") - np.clip(noisy, -1, 1)).max() < 1e-6
    assert b"clipped" not in quell("denoise", "in.wav", "out.wav", *UNCHANGED).stderr


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.m4a", "-b:a 64k"),
        ("a.m4a", "-c:a alac"),
        ("a.webm", "-b:a 64k -ar 48000"),
        ("a.mka", "-c:a flac"),
        ("a.wv", ""),
        ("a.ogg", "-c:a flac"),
        ("a.wav", "-c:a adpcm_ima_wav"),
        ("a.wav", "-c:a adpcm_ms"),
    ],
)
def test_the_codec_follows_the_input_and_the_sound_stays_in_its_place(quell, noisy, name, how):
    tool(f"ffmpeg -i noisy.wav {how} {name}")
    quell("denoise", name, "out_" + name, *UNCHANGED)
    [before], [after] = probe(name)["streams"], probe("out_" + name)["streams"]
    assert all(after[key] == before[key] for key in ("codec_name", "sample_rate", "channels"))
    assert len(decode("out_" + name)) == pytest.approx(len(decode(name)), abs=1024)
    assert resembles(decode("out_" + name), noisy)


@pytest.mark.parametrize("name", ["a.aac", "a.ac3", "a.mp2", "a.wma", "a.avi"])
def test_a_format_that_cannot_state_its_delay_does_not_drift(quell, noisy, name):
    tool(f"ffmpeg -i noisy.wav -ar 48000 -b:a 128k {name}")
    quell("denoise", name, "out_" + name, *UNCHANGED)
    assert resembles(decode("out_" + name), decode(name))


@pytest.mark.parametrize("name", ["a.aac", "a.wma", "a.ac3", "a.mp2", "a.3gp", "a.amr", "a.gsm", "a.voc"])
def test_what_phones_and_recorders_make_is_read_whole(quell, noisy, name):
    by_sox = name in ("a.amr", "a.gsm", "a.voc")
    tool(
        f"sox noisy.wav -r 8000 -t {name[2:].replace('amr', 'amr-nb')} {name}"
        if by_sox
        else f"ffmpeg -i noisy.wav {'-c:a aac' * (name == 'a.3gp')} {name}"
    )
    quell("denoise", name, "out.wav", *UNCHANGED)
    output, rate = soundfile.read("out.wav")
    assert len(output) / rate == pytest.approx(3, abs=0.15)
    assert level_db(output) == pytest.approx(level_db(noisy), abs=3)


@pytest.mark.parametrize("bits", [12, 20, 32])
def test_flac_of_any_depth(quell, refused, noisy, bits):
    size = (bits + 7) // 8
    samples = np.round(noisy * 2 ** (bits - 1)).astype("<i4") << (32 - bits)
    soundfile.write("in.wav", samples, RATE, f"PCM_{8 * size}", format="WAVEX")
    save("in.wav", load("in.wav")[:38], struct.pack("<H", bits), load("in.wav")[40:])  # the valid bits
    tool("flac --lax in.wav")
    assert probe("in.flac")["streams"][0]["bits_per_raw_sample"] == str(bits)
    if bits == 32 and quell("snr", "in.flac", status=None).returncode != 0:
        refused("denoise", "in.flac", "out.flac", words=["32-bit FLAC needs FFmpeg 6"])
        return
    quell("denoise", "in.flac", "out.flac", *UNCHANGED)
    tool("flac -d out.flac")
    assert np.abs(read("out.wav") - samples / 2**31).max() < 1e-6


@pytest.mark.parametrize(("name", "kbits"), [("a.mp3", 320), ("a.mp3", 48), ("a.m4a", 64), ("a.opus", 24)])
def test_the_bit_rate_follows_the_input_or_the_option(quell, noisy, name, kbits):
    tool(f"ffmpeg -i noisy.wav -ar 48000 -b:a {kbits}k {name}")
    quell("denoise", name, "same_" + name, *UNCHANGED)
    quell("denoise", name, "asked_" + name, "--bitrate", "96k", *UNCHANGED)
    assert len(load("same_" + name)) == pytest.approx(len(load(name)), rel=0.12)
    assert len(load("asked_" + name)) == pytest.approx(96000 * 3 / 8, rel=0.2)


def test_a_rate_that_the_codec_lacks_is_resampled(quell, noisy):
    tool("ffmpeg -i noisy.wav -ar 44100 in.wav")
    assert b"resampled to 48000 Hz" in quell("denoise", "in.wav", "out.opus", *UNCHANGED).stderr
    assert len(decode("out.opus")) == pytest.approx(len(noisy), abs=1) and resembles(decode("out.opus"), noisy)


SPEAKERS = {
    "quad": "left right rear-left rear-right",
    "4.0": "left right centre rear",
    "5.1": "left right centre bass rear-left rear-right",
    "5.1(side)": "left right centre bass rear-left rear-right",
    "6.1": "left right centre bass rear rear-left rear-right",
}


@pytest.mark.parametrize(
    ("layout", "route"),
    [
        *[("5.1", route) for route in ("wav ogg", "wav opus", "ogg wav", "opus wav", "wav m4a", "wav flac")],
        ("5.1(side)", "wav opus"),
        ("4.0", "wav ogg"),
        ("quad", "wav -"),
    ],
)
def test_each_speaker_keeps_its_sound(quell, layout, route):
    source, output = route.split()
    tones = {speaker: 200 + 100 * i for i, speaker in enumerate(SPEAKERS[layout].split())}
    sources = "|".join(f"sin({hz}*2*PI*t)/8" for hz in tones.values())
    tool(f"ffmpeg -f lavfi -i aevalsrc={sources}:c={layout}:s=48000:d=1 in.{source}")
    if output == "-":
        output = "wav"
        save("out.wav", quell("denoise", "-", "-", *UNCHANGED, input=load("in.wav")).stdout)
    else:
        quell("denoise", f"in.{source}", f"out.{output}", *UNCHANGED)
    speakers = SPEAKERS[probe(f"out.{output}")["streams"][0]["channel_layout"]].split()
    spectra = np.abs(np.fft.rfft(decode(f"out.{output}", 48000).reshape(-1, len(speakers)), 48000, axis=0))
    heard = {
        speaker: hz
        for speaker, hz, height in zip(speakers, spectra.argmax(0), spectra.max(0), strict=True)
        if height > 99
    }
    assert heard | {"bass": 0} == tones | {"bass": 0}  # lossy codecs filter that one


def test_what_cannot_be_written_is_refused(refused, noisy):
    soundfile.write("six.wav", np.stack([noisy] * 6, axis=1), RATE)
    refused("denoise", "six.wav", "out.mp3", words=["out.mp3", "6 channels"])
    refused("denoise", "noisy.wav", "out.xyz", words=["out.xyz", ".flac"])
    refused("denoise", "noisy.wav", "out.m3u8", words=["out.m3u8", "cannot write"])
    refused("denoise", "noisy.wav", "out.sph", words=["out.sph", "cannot write"])
    refused("denoise", "noisy.wav", "out.ogg", "--bitrate", 1000, words=["out.ogg", "1000 kbit/s"])
    refused("denoise", "noisy.wav", "nowhere/out.wav", words=["nowhere/out.wav", "No such"])
