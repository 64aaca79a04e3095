"""Files as people really have them, and outputs that must never be half written."""

import os
import pathlib
import resource
import signal
import struct
import subprocess

import numpy as np
import pytest
import soundfile
from audio import RATE, SPEECH, level_db, read, tool

UNCHANGED = ("--max-attenuation", 0)


@pytest.mark.parametrize(
    ("name", "container", "subtype"),
    [
        *[("a.wav", "WAV", s) for s in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")],
        ("a.wav", "WAVEX", "PCM_24"),
        ("a.wav", "RF64", "PCM_16"),
        ("a.aiff", "AIFF", "PCM_S8"),
        ("a.au", "AU", "PCM_24"),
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
        assert level_db(output.read()[: len(SPEECH)] - SPEECH) < level_db(source.read()[: len(SPEECH)] - SPEECH) - 1


@pytest.mark.parametrize(
    ("subtype", "output", "expected"),
    [
        ("PCM_24", "o.FLAC", ("FLAC", "PCM_24")),
        ("FLOAT", "o.flac", ("FLAC", "PCM_24")),
        ("PCM_U8", "o.flac", ("FLAC", "PCM_S8")),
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


@pytest.mark.parametrize("length", [0, 1, 100])
@pytest.mark.parametrize("output", ["out.wav", "out.flac"])
def test_tiny_files(quell, noisy, length, output):
    soundfile.write("in.wav", noisy[:length], RATE)
    quell("denoise", "in.wav", output, "--plot", "plot.svg")
    assert len(tool(f"sox {output} -t s16 -")) == 2 * length


@pytest.mark.parametrize("stated", [0, 10**9, 0x7FFFF000, 0xFFFFFFFF])
@pytest.mark.parametrize("piped", [False, True])
def test_a_wav_with_a_wrong_length_gives_all_its_audio(quell, noisy, stated, piped):
    wav = bytearray(pathlib.Path("noisy.wav").read_bytes())
    wav[4:8] = wav[40:44] = struct.pack("<I", stated)
    pathlib.Path("in.wav").write_bytes(wav)
    quell("denoise", "-" if piped else "in.wav", "out.wav", *UNCHANGED, input=bytes(wav))
    assert np.array_equal(read("out.wav"), noisy)


@pytest.mark.parametrize("streamed", ["-f flac", "-f wav -rf64 always", "-f aiff"])
def test_a_file_that_was_streamed_is_read_to_its_end(quell, noisy, streamed):
    pathlib.Path("in").write_bytes(tool(f"ffmpeg -i noisy.wav {streamed} -"))
    quell("denoise", "in", "out.wav", *UNCHANGED)
    assert np.array_equal(read("out.wav"), noisy)


@pytest.mark.parametrize("codec", ["pcm_s16le", "pcm_s24le", "pcm_f32le", "pcm_u8"])
def test_between_two_ffmpegs_every_sample_arrives(quell, noisy, codec):
    stream = tool(f"ffmpeg -i noisy.wav -ac 2 -c:a {codec} -f wav -")
    result = quell("denoise", "-", "-", *UNCHANGED, input=stream)
    before, after = (np.frombuffer(tool("ffmpeg -i - -f f32le -", input=wav), "f4") for wav in (stream, result.stdout))
    assert len(after) == 2 * len(noisy) and np.abs(after - before).max() < 1e-6
    assert result.stderr == b""


def test_standard_output_into_a_file_gets_a_true_length(quell, noisy):
    with open("out.wav", "wb") as output:
        quell("denoise", "noisy.wav", "-", *UNCHANGED, stdout=output)
    assert pathlib.Path("out.wav").read_bytes() == pathlib.Path("noisy.wav").read_bytes()


def test_raw_samples_come_back_while_the_pipe_is_still_open(quell, noisy):
    quell("denoise", "noisy.wav", "expected.wav", "--causal", "--low-latency")
    command = [os.environ["QUELL"], "denoise", "-", "-", "--raw", str(RATE), "--low-latency"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
        live.stdin.write((noisy[:800] * 32768).astype("<i2").tobytes())
        live.stdin.flush()
        early = live.stdout.read(2 * 640)
    assert np.array_equal(np.frombuffer(early, "<i2") / 32768, read("expected.wav")[:640])


def test_what_cannot_be_read_is_named_with_its_cause(refused, noisy):
    pathlib.Path("text.wav").write_text("not audio, but long enough to be looked at")
    tool("ffmpeg -i noisy.wav a.m4a whole.flac")
    pathlib.Path("cut.flac").write_bytes(pathlib.Path("whole.flac").read_bytes()[:40000])
    soundfile.write("slow.wav", noisy, 3000)
    soundfile.write("wide.wav", np.zeros((9, 65)), RATE)
    causes = {
        "missing.wav": "No such file",
        "text.wav": "not recognised",
        "a.m4a": "not recognised",
        "cut.flac": "damaged",
        "slow.wav": "4000 to 384000",
        "wide.wav": "1 to 64",
    }
    for name, cause in causes.items():
        refused("denoise", name, "out.wav", words=[name, cause])
    refused("denoise", "noisy.wav", "out.m4a", words=["out.m4a", ".flac"])
    refused("denoise", "noisy.wav", "nowhere/out.wav", words=["nowhere/out.wav", "No such"])


def test_an_mp3_of_unknown_length_is_never_cut_short(quell, refused, noisy):
    soundfile.write("in.wav", np.concatenate([noisy, np.zeros(20 * RATE), noisy]), RATE)
    stream = tool("ffmpeg -i in.wav -q:a 2 -f mp3 -")
    pathlib.Path("in.mp3").write_bytes(stream)
    refused("denoise", "in.mp3", "out.wav", words=["in.mp3", "length"])
    quell("denoise", "-", "out.wav", input=tool("ffmpeg -i in.mp3 -f wav -"))
    assert soundfile.info("out.wav").duration >= 26


def test_float_far_over_full_scale_is_never_clipped(quell, refused, noisy):
    soundfile.write("in.wav", 32768 * noisy, RATE, "FLOAT")
    refused("denoise", "in.wav", "out.flac", words=["full scale"])
    quell("denoise", "in.wav", "out.wav")
    assert np.abs(read("out.wav")).max() > 5000


def test_nothing_is_replaced_without_force(quell, refused, noisy):
    quell("denoise", "noisy.wav", "out.wav")
    os.symlink("noisy.wav", "link.wav")
    for output in ("out.wav", "noisy.wav", "./link.wav"):
        refused("denoise", "noisy.wav", output, words=[output, "--force"])
    refused("denoise", "noisy.wav", "new.wav", "--residual", "noisy.wav", "--force", words=["named twice"])

    os.chmod("noisy.wav", 0o600)
    quell("denoise", "noisy.wav", "link.wav", "--force")
    assert np.array_equal(read("noisy.wav"), read("out.wav"))
    assert os.path.islink("link.wav") and os.stat("noisy.wav").st_mode & 0o777 == 0o600


@pytest.mark.parametrize("output", ["noisy.wav", "out.flac", "out.ogg", "out.mp3"])
def test_a_full_disk_leaves_everything_as_it_was(refused, noisy, output):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    refused("denoise", "noisy.wav", output, "--force", words=[output, "too large"], preexec_fn=limit_files)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_leaves_the_old_output(noisy, how):
    pathlib.Path("out.wav").write_text("old")
    command = [os.environ["QUELL"], "denoise", "-", "out.wav", "--raw", str(RATE), "--force"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(bytes(500_000))  # more than a pipe holds, so writing has begun when this returns
        process.send_signal(how)
        assert process.wait() == -how
    assert pathlib.Path("out.wav").read_text() == "old"
    assert len(os.listdir()) == (3 if how == signal.SIGKILL else 2)


@pytest.mark.parametrize("command", [["denoise", "long.wav", "/dev/null"], ["snr", "long.wav"]])
def test_memory_does_not_grow_with_the_file(noisy, command):
    def peak_kb(repeats):
        soundfile.write("long.wav", np.tile((noisy * 32768).astype(np.int16), repeats), RATE)
        # AddressSanitizer would otherwise hold on to freed memory.
        tool(f"env ASAN_OPTIONS=quarantine_size_mb=0 time -f %M -o peak {os.environ['QUELL']} {' '.join(command)}")
        return int(pathlib.Path("peak").read_text())

    assert peak_kb(300) < peak_kb(10) + 3000
