"""An input is read to its real end, or refused with the cause. Never is part of it taken for all."""

import json
import pathlib
import re
import struct

import numpy as np
import pytest
import soundfile
from audio import RATE, SANITIZED, UNCHANGED, chunk, decode, load, read, resembles, save, tool

ID3V1 = b"TAG" + b"Title".ljust(124, b"\0") + b"\x0c"


def ogg_pages(path):
    return [bytearray(b"OggS" + page) for page in load(path).split(b"OggS")[1:]]


def with_flags(page, flags):
    page[5], page[22:26], crc = flags, bytes(4), 0
    for byte in page:
        crc ^= byte << 24
        for _ in range(8):
            crc = crc << 1 ^ (0x104C11DB7 if crc >> 31 else 0)
    page[22:26] = struct.pack("<I", crc)
    return page


@pytest.mark.parametrize("stated", [0, 1000, 40001, 10**9, 0x7FFFF000, 0xFFFFFFFF])
@pytest.mark.parametrize("piped", [False, True])
def test_a_wav_with_a_wrong_length_gives_all_its_audio(quell, noisy, stated, piped):
    wav = bytearray(pathlib.Path("noisy.wav").read_bytes())
    wav[4:8] = wav[40:44] = struct.pack("<I", stated)
    pathlib.Path("in.wav").write_bytes(wav)
    quell("denoise", "-" if piped else "in.wav", "out.wav", *UNCHANGED, input=bytes(wav))
    assert np.array_equal(read("out.wav"), noisy)


def test_a_killed_recorders_wav_is_mended_in_place(quell, noisy):
    wav = load("noisy.wav")
    save("in.wav", wav[:4], struct.pack("<I", 36 + 8000), wav[8:40], struct.pack("<I", 8000), wav[44:])
    quell("denoise", "in.wav", "in.wav", "--force", *UNCHANGED)
    assert load("in.wav") == wav


@pytest.mark.skipif(SANITIZED, reason="too slow there")
def test_a_wav_that_went_past_4_gib(quell):
    size = 2**32 + 8 * 384000
    fields = chunk(b"fmt ", struct.pack("<HHIIHH", 3, 1, 384000, 8 * 384000, 8, 64))
    with open("in.wav", "wb") as wav:
        wav.write(
            b"RIFF"
            + struct.pack("<I", (36 + size) % 2**32)
            + b"WAVE"
            + fields
            + b"data"
            + struct.pack("<I", size % 2**32)
        )
        wav.truncate(44 + size)  # a hole, which takes no room
    [row] = json.loads(quell("snr", "in.wav", "--format", "json").stdout)
    assert row["duration_s"] == pytest.approx(size / 8 / 384000, abs=0.001)


@pytest.mark.parametrize(
    "tail",
    [chunk(b"LIST", b"INFO" + chunk(b"INAM", b"Title\0")), ID3V1, b"ID3\3" + bytes(60)],
    ids=["chunk", "ID3v1", "ID3v2"],
)
@pytest.mark.parametrize("source", ["in.wav", "-"])
def test_what_follows_a_wavs_samples_is_not_taken_for_more(quell, noisy, tail, source):
    save("in.wav", load("noisy.wav"), tail)
    quell("denoise", source, "out.flac", *UNCHANGED, input=load("in.wav"))
    assert np.array_equal(read("out.flac"), noisy)


@pytest.mark.parametrize("streamed", ["-f flac", "-f wav -rf64 always", "-f aiff", "-f w64"])
def test_a_file_that_was_streamed_is_read_to_its_end(quell, noisy, streamed):
    pathlib.Path("in").write_bytes(tool(f"ffmpeg -i noisy.wav {streamed} -"))
    quell("denoise", "in", "out.wav", *UNCHANGED)
    assert np.array_equal(read("out.wav"), noisy)


def test_a_float_wav_with_too_few_peak_entries(quell, noisy):
    samples = np.stack([noisy, -noisy], axis=1).astype("<f4")
    fields = struct.pack("<HHIIHH", 3, 2, RATE, 8 * RATE, 8, 32)
    peak = struct.pack("<IIfI", 1, 0, 0.5, 0)
    save(
        "in.wav",
        chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", fields) + chunk(b"PEAK", peak) + chunk(b"data", samples.tobytes())),
    )
    quell("denoise", "in.wav", "out.aiff", *UNCHANGED)
    assert np.abs(read("out.aiff") - samples).max() < 1e-6


@pytest.mark.parametrize("name", ["in.flac", "in.mp3", "in.ogg"])
def test_a_tag_at_the_end_is_no_damage(quell, noisy, name):
    item = struct.pack("<II", 3000, 0) + b"Comment\0" + b"words " * 500
    ape = [b"APETAGEX" + struct.pack("<IIII8x", 2000, len(item) + 32, 1, flags << 29) for flags in (5, 4)]
    tool(f"ffmpeg -i noisy.wav {name}")
    save(name, load(name), item.join(ape) if name == "in.mp3" else b"", ID3V1)
    quell("denoise", name, name, "--force", *UNCHANGED)
    assert len(decode(name)) < len(noisy) + 576 and resembles(decode(name), noisy, db=6)


def test_an_mp3_that_states_no_length(quell, noisy):
    soundfile.write("in.wav", np.concatenate([noisy, np.zeros(10 * RATE), noisy]), RATE)
    save("in.mp3", tool("ffmpeg -i in.wav -q:a 2 -f mp3 -"))
    quell("denoise", "in.mp3", "out.wav", *UNCHANGED)
    assert np.abs(read("out.wav") - decode("in.mp3")).max() < 1e-4 and len(read("out.wav")) >= 16 * RATE


@pytest.mark.parametrize("extension", ["ogg", "opus"])
@pytest.mark.parametrize("source", ["file", "-"])
def test_a_chained_ogg(quell, noisy, extension, source):
    tool(f"ffmpeg -i noisy.wav -b:a 64k a.{extension} -b:a 48k -af volume=-1 b.{extension}")
    save("file", load(f"a.{extension}"), load(f"b.{extension}"))
    quell("denoise", source, "out.wav", *UNCHANGED, input=load("file"))
    output = read("out.wav")
    assert len(output) == pytest.approx(2 * len(noisy), abs=512) and resembles(output, noisy)
    assert any(resembles(output[start:], -noisy[:-512]) for start in range(len(noisy), len(noisy) + 512))


@pytest.mark.parametrize(("page", "flags"), [(-1, 0), (-3, 4)], ids=["no end flag", "pages after the end flag"])
def test_a_voice_note(quell, noisy, page, flags):
    tool("ffmpeg -i noisy.wav -b:a 64k -page_duration 500000 in.opus")
    pages = ogg_pages("in.opus")
    with_flags(pages[page], flags)
    save("in.opus", *pages)
    quell("denoise", "in.opus", "out.wav", *UNCHANGED)
    assert len(read("out.wav")) < len(noisy) + 320 and resembles(read("out.wav"), noisy)


@pytest.mark.parametrize("name", ["in.ogg", "in.opus", "in.mp3", "in.flac"])
@pytest.mark.parametrize("harm", ["overwritten", "cut out", "cut off"])
def test_damage_is_refused_with_its_time(refused, noisy, name, harm):
    tool(f"ffmpeg -stream_loop 1 -i noisy.wav {name}")
    whole = load(name)
    middle, lost = len(whole) // 2 + 99, len(whole) // 20
    filler = np.random.default_rng(3).bytes(lost) if harm == "overwritten" else b""
    save(name, whole[:middle], filler, b"" if harm == "cut off" else whole[middle + lost :])
    line = refused("denoise", name, name, "--force", *UNCHANGED, words=[name, "damaged"])
    assert 1.5 < float(re.search(r"at ([\d.]+) s", line)[1]) < 4.5


@pytest.mark.parametrize("page", [4, -2])
def test_an_ogg_that_lacks_a_whole_page_is_refused(refused, noisy, page):
    tool("ffmpeg -i noisy.wav -page_duration 400000 in.opus")
    pages = ogg_pages("in.opus")
    del pages[page]
    save("in.opus", *pages)
    refused("denoise", "in.opus", "out.wav", words=["in.opus", "damaged"])


@pytest.mark.parametrize("extension", ["flac", "ogg"])
def test_a_rate_that_changes_is_refused(refused, noisy, extension):
    tool(f"ffmpeg -i noisy.wav a.{extension} -ar 8000 b.{extension}")
    save("in", load(f"a.{extension}"), load(f"b.{extension}"))
    line = refused("denoise", "in", "in", "--force", *UNCHANGED, words=["in: "])
    assert re.search(r"(rate changes|codec change|joined to it,) at (2\.[6-9]|3\.0)", line)


def test_a_recording_that_breaks_off_is_used_but_not_replaced(quell, refused, noisy):
    tool("ffmpeg -i noisy.wav -b:a 64k -ar 48000 in.webm")
    save("in.webm", load("in.webm")[:-5000])
    refused("denoise", "in.webm", "in.webm", "--force", words=["not replaced", "damage"])
    assert b"last bytes could not be decoded" in quell("denoise", "in.webm", "out.wav", *UNCHANGED).stderr
    assert resembles(decode("out.wav"), noisy[: 2 * RATE])


def test_what_cannot_be_read_is_named_with_its_cause(refused, noisy):
    for name in ("text.wav", "text.mp3", "text.flac"):
        pathlib.Path(name).write_text("not audio, but long enough to be looked at")
    tool("ffmpeg -f lavfi -i color=s=32x32:d=0.2 mute.mp4")
    save("empty.wav")
    save("two.wav", load("noisy.wav"), load("noisy.wav"))
    soundfile.write("slow.wav", noisy, 3000)
    soundfile.write("wide.wav", np.zeros((9, 65)), RATE)
    causes = {
        "missing.wav": "No such file",
        "text.wav": "not recognised",
        "text.mp3": "not",
        "text.flac": "not",
        "empty.wav": "not recognised",
        "mute.mp4": "has no sound",
        "two.wav": "two WAV files",
        "slow.wav": "4000 to 384000",
        "wide.wav": "1 to 64",
    }
    for name, cause in causes.items():
        refused("denoise", name, "out.wav", words=[name, cause])


def test_only_the_named_file_is_opened(quell, refused, noisy):
    tool("ffmpeg -i noisy.wav -f hls list.m3u8")
    pathlib.Path("list.wav").write_text("ffconcat version 1.0\nfile noisy.wav\n")
    refused("denoise", "list.m3u8", "out.wav", words=["list.m3u8", "hls"])
    refused("denoise", "list.wav", "out.wav", words=["list.wav", "concat"])
    for name in ("file:noisy.wav", "concat:noisy.wav|noisy.wav", "pipe:0"):
        refused("denoise", name, "out.wav", words=[name, "No such file"])
    quell("denoise", "noisy.wav", "pipe:1%d.flac", *UNCHANGED)
    quell("denoise", "pipe:1%d.flac", "file:out.wav", *UNCHANGED)
    assert np.array_equal(read("file:out.wav"), noisy)
