"""Standard input and output."""

import os
import pathlib
import select
import signal
import subprocess
import wave

import numpy as np
import pytest
from audio import RATE, UNCHANGED, load, read, resembles, save, tool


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


def test_a_live_wav_comes_back_while_the_pipe_is_still_open(noisy):
    command = [os.environ["QUELL"], "denoise", "-", "-", "--causal", *map(str, UNCHANGED)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
        live.stdin.write(load("noisy.wav")[: 44 + 2 * 800])
        live.stdin.flush()
        assert select.select([live.stdout], [], [], 30)[0]
        assert live.stdout.read(44 + 2 * 200)[44:] == load("noisy.wav")[44 : 44 + 2 * 200]


def test_raw_samples_come_back_while_the_pipe_is_still_open(quell, noisy):
    quell("denoise", "noisy.wav", "expected.wav", "--causal", "--low-latency")
    command = [os.environ["QUELL"], "denoise", "-", "-", "--raw", str(RATE), "--low-latency"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
        live.stdin.write((noisy[:800] * 32768).astype("<i2").tobytes())
        live.stdin.flush()
        early = live.stdout.read(2 * 640)
    assert np.array_equal(np.frombuffer(early, "<i2") / 32768, read("expected.wav")[:640])


@pytest.mark.parametrize(
    "how",
    [
        "-f caf",
        "-f wav -rf64 always",
        "-f wav -c:a adpcm_ima_wav",
        "-f wav -c:a adpcm_ms",
        "-f flac",
        "-f mp3",
        "-f au",
        "-f aiff",
        "-f w64",
    ],
)
@pytest.mark.parametrize("streamed", [False, True])
def test_other_formats_on_a_pipe(quell, noisy, how, streamed):
    save("in", tool(f"ffmpeg -i noisy.wav {how} -")) if streamed else tool(f"ffmpeg -i noisy.wav {how} in")
    quell("denoise", "-", "out.wav", *UNCHANGED, input=load("in"))
    delay = 1105 if streamed and "mp3" in how else 0  # which a streamed MP3 cannot state
    assert len(read("out.wav")) < len(noisy) + 2100 and resembles(read("out.wav")[delay:], noisy, db=6)


def test_what_a_pipe_cannot_give_whole_is_refused(refused, noisy):
    tool("ffmpeg -stream_loop 9 -i noisy.wav long.m4a -t 3 a.mp3")
    refused("denoise", "-", "out.wav", input=load("long.m4a"), words=["must be a file"])
    refused("denoise", "-", "out.wav", input=2 * load("a.mp3"), words=["joined to it, at 3.0"])
    refused("denoise", "-", "out.wav", "--method", "wmm-batch", input=load("noisy.wav"), words=["must be a file"])


@pytest.mark.parametrize("rate", [RATE, 96000])
def test_a_piped_wav_becomes_a_plain_one(quell, noisy, rate):
    quell("denoise", "-", "out.wav", *UNCHANGED, input=tool(f"ffmpeg -i noisy.wav -ar {rate} -f wav -"))
    with wave.open("out.wav") as output:
        assert output.getnframes() == 3 * rate
    assert b"fmt " in load("out.wav")[:60] and load("out.wav").split(b"fmt ")[1][4:6] == b"\1\0"


@pytest.mark.parametrize("source", ["noisy.wav", "noisy.flac"])
def test_two_runs_into_one_redirected_output_follow_each_other(quell, noisy, source):
    tool("ffmpeg -i noisy.wav noisy.flac")
    with open("both", "wb") as output:
        for _ in range(2):
            quell("denoise", source, "-", *UNCHANGED, stdout=output)
    assert load("both") == 2 * load("noisy.wav")


@pytest.mark.parametrize("old", [False, True])
def test_ctrl_c_keeps_what_was_recorded(noisy, old):
    if old:
        save("rec.wav", b"old")
    stream = tool("ffmpeg -stream_loop 1 -i noisy.wav -f wav -")
    command = [os.environ["QUELL"], "denoise", "-", "rec.wav", "--force", *map(str, UNCHANGED)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        process.stdin.write(stream)  # more than a pipe holds, so writing has begun when this returns
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert np.array_equal(read("rec.interrupted.wav" if old else "rec.wav"), np.tile(noisy, 2))
    assert len(os.listdir()) == 2 + old and (not old or load("rec.wav") == b"old")
