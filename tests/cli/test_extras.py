"""All in a file that is not the sound: tags, chapters, pictures, chunks and other streams."""

import pathlib
import struct

import numpy as np
import pytest
from audio import RATE, UNCHANGED, chunk, decode, level_db, load, probe, read, save, tool

TAGS = {"title": "Été à 東京", "artist": "Björk", "album_artist": "Ünïon", "mood": "quiet"}
CHAPTERS = [(0.0, "One"), (1.75, "Zwei ü")]


def tags_of(path):
    about = probe(path)
    tags = about["format"].get("tags", {}) | about["streams"][0].get("tags", {})
    return {key.lower(): value for key, value in tags.items() if key.lower() in TAGS}


def chapters_of(path):
    return [(float(chapter["start_time"]), chapter["tags"]["title"]) for chapter in probe(path)["chapters"]]


def packets_of(path, stream):
    return tool(f"ffprobe -select_streams {stream} -show_data_hash md5 -show_entries packet=data_hash -of csv {path}")


@pytest.fixture
def tagged(noisy):
    """Writes in.mp3 with tags, chapters and a cover."""
    lines = [";FFMETADATA1", *(f"{key}={value}" for key, value in TAGS.items())]
    for (start, title), end in zip(CHAPTERS, (1750, 3000), strict=True):
        lines += ["[CHAPTER]", "TIMEBASE=1/1000", f"START={start * 1000:.0f}", f"END={end}", f"title={title}"]
    pathlib.Path("tags").write_text("\n".join(lines) + "\n", "utf-8")
    tool("ffmpeg -f lavfi -i testsrc=s=48x48 -frames:v 1 cover.png")
    tool("ffmpeg -i noisy.wav -i cover.png -i tags -map 0 -map 1 -map_metadata 2 -c:v copy in.mp3")


@pytest.mark.parametrize("extension", ["mp3", "flac", "ogg", "opus", "mka", "aiff", "m4a"])
def test_tags_chapters_and_cover_go_there_and_back(quell, tagged, extension):
    summary = quell("denoise", "in.mp3", f"there.{extension}").stderr.decode()
    quell("denoise", f"there.{extension}", f"again.{extension}")
    quell("denoise", f"again.{extension}", "back.mp3")
    expected = {key: value for key, value in TAGS.items() if (extension, key) != ("m4a", "mood")}
    assert ("not kept: the tag mood" in summary) if extension == "m4a" else ("not kept" not in summary)
    assert tags_of("back.mp3") == expected and chapters_of("back.mp3") == CHAPTERS
    assert load("cover.png") in load("back.mp3")


def test_what_a_format_cannot_hold_is_named(quell, tagged):
    summary = quell("denoise", "in.mp3", "out.wav").stderr.decode()
    assert "not kept: the tag album_artist, the tag mood, chapters, a picture" in summary
    assert tags_of("out.wav") == {key: TAGS[key] for key in ("title", "artist")}


def test_a_wav_keeps_every_chunk(quell, noisy):
    cues = struct.pack("<I", 150) + b"".join(struct.pack("<II4sIII", i, i, b"data", 0, 0, 300 * i) for i in range(150))
    labels = b"adtl" + b"".join(chunk(b"labl", struct.pack("<I", i) + b"take %d\0" % i) for i in range(150))
    wav = load("noisy.wav")
    before = wav[12:36] + chunk(b"bext", bytes(602) + b"A=PCM,F=16000\r\n" * 999) + chunk(b"iXML", b"<BWFXML/>")
    after = chunk(b"cue ", cues) + chunk(b"LIST", labels) + chunk(b"smpl", bytes(60))
    save("in.wav", chunk(b"RIFF", b"WAVE" + before + wav[36:] + after))
    quell("denoise", "in.wav", "out.wav")
    quell("denoise", "noisy.wav", "plain.wav")
    assert load("out.wav") == chunk(b"RIFF", b"WAVE" + before + load("plain.wav")[36:] + after)

    assert b"the chunk iXML, the chunk smpl" in quell("denoise", "in.wav", "out.flac").stderr
    assert chapters_of("out.flac")[149] == (pytest.approx(300 * 149 / RATE, abs=1e-3), "take 149")


def sound_against_picture(path):
    """The sound from the moment at which the picture starts."""
    start = float(probe(path)["streams"][0]["start_time"])
    timed = f"aresample={RATE}:async=1:min_hard_comp=0.01:first_pts=0"
    sound = np.frombuffer(tool(f"ffmpeg -copyts -i {path} -map 0:a:0 -af {timed} -f f32le -"), "f4")
    return sound[round(start * RATE) :]


def delay_of(signal, original):
    size = 2 * len(signal)
    return np.fft.irfft(np.fft.rfft(signal, size) * np.fft.rfft(original, size).conj()).argmax()


@pytest.mark.parametrize(
    ("source", "output"), [("in.mp4", "out.mp4"), ("in.mov", "out.mov"), ("in.mkv", "out.mkv"), ("in.mp4", "out.mkv")]
)
@pytest.mark.parametrize("late_s", [0, 0.5])
def test_a_video_keeps_its_other_streams_and_stays_in_sync(quell, noisy, source, output, late_s):
    inputs = f"-f lavfi -i testsrc=s=64x48:r=10:d=4 -itsoffset {late_s} -i noisy.wav -f lavfi -i sine=d=3"
    tool(f"ffmpeg {inputs} -map 0 -map 1 -map 2 -c:a aac -b:a 64k -metadata:s:a:0 language=fra {source}")
    assert b"audio stream 2 is copied" in quell("denoise", source, output, "--method", "statistical").stderr
    assert [stream["codec_type"] for stream in probe(output)["streams"]] == ["video", "audio", "audio"]
    assert probe(output)["streams"][1]["tags"]["language"] == "fra"
    assert packets_of(output, "v") == packets_of(source, "v")
    assert packets_of(output, "a:1").count(b"MD5") == packets_of(source, "a:1").count(b"MD5")
    before, after = sound_against_picture(source), sound_against_picture(output)
    assert delay_of(after, noisy) == pytest.approx(delay_of(before, noisy), abs=RATE / 500)
    assert level_db(after[: 3 * RATE]) < level_db(before[: 3 * RATE]) - 0.1


def test_a_video_whose_container_overrides_its_aspect(quell, noisy):
    tool("ffmpeg -f lavfi -i testsrc=s=176x144:r=10:d=3 -i noisy.wav -c:v h263 -c:a aac in.3gp")
    quell("denoise", "in.3gp", "out.3gp")
    assert packets_of("out.3gp", "v") == packets_of("in.3gp", "v")


def test_a_pause_in_a_videos_sound_is_kept(quell, noisy):
    pause = "asetpts=PTS+gte(T\\\\,1)/TB"
    tool(f"ffmpeg -f lavfi -i testsrc=s=64x48:r=10:d=4 -i noisy.wav -af {pause} -c:a pcm_s16le in.mkv")
    assert b"not kept: the video stream 0" in quell("denoise", "in.mkv", "out.wav", *UNCHANGED).stderr
    assert len(decode("in.mkv")) == len(noisy) and len(read("out.wav")) == pytest.approx(len(noisy) + RATE, abs=16)
    assert np.array_equal(read("out.wav")[-RATE:], noisy[-RATE:])


def test_a_phones_video_stays_upright(quell, noisy):
    tool("ffmpeg -f lavfi -i testsrc=s=64x48:r=25:d=3 -i noisy.wav -timecode 01:00:00:00 flat.mov")
    upright, turned = (struct.pack(">5i", a, b, 0, -b, a) for a, b in ((1 << 16, 0), (0, 1 << 16)))
    head, tail = load("flat.mov").split(b"tkhd", 1)
    save("in.mov", head, b"tkhd", tail.replace(upright, turned, 1))
    assert b"not kept" not in quell("denoise", "in.mov", "out.mov").stderr
    video = probe("out.mov")["streams"][0]
    assert video["side_data_list"][0]["rotation"] == -90 and video["tags"]["timecode"] == "01:00:00:00"
