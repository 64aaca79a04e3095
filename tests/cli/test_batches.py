"""quell denoise on folders and lists."""

import json
import os
import pathlib
import shutil

import numpy as np
import pytest
import soundfile
from audio import RATE, SPEECH, load, read, save, tool


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in pathlib.Path(folder).rglob("*") if path.is_file())


@pytest.fixture
def copies(noisy):
    def make(*names):
        for name in names:
            os.makedirs(os.path.dirname(name), exist_ok=True)
            shutil.copy("noisy.wav", name)

    return make


def test_a_folder_keeps_its_tree_reports_bad_files_and_resumes(quell, noisy):
    names = ["A.WAV", 'deep/er/b, "c" é<.wav', "deep/=d.wav"]
    os.makedirs("in/deep/er")
    for name in names:
        shutil.copy("noisy.wav", f"in/{name}")
    for name in ("bad.wav", "notes.txt", "._A.WAV"):
        open(f"in/{name}", "w").write("not audio, but long enough to be looked at")
    quell("denoise", "noisy.wav", "alone.wav")

    error, summary = quell("denoise", "in", "in/out", "--jobs", 3, status=1).stderr.decode().splitlines()
    assert "bad.wav" in error and "3 denoised, 0 already there, 1 failed, 2 other files left alone" in summary
    assert all(np.array_equal(read(f"in/out/{name}"), read("alone.wav")) for name in names)

    os.remove("in/bad.wav")
    os.remove("in/out/A.WAV")
    assert b"1 denoised, 2 already there, 0 failed" in quell("denoise", "in/", "in/out/").stderr
    assert b"3 denoised" in quell("denoise", "in", "in/out", "--force").stderr
    assert sorted(os.listdir("in/out")) == ["A.WAV", "deep"]


def test_a_folders_videos_are_done_and_to_chooses_the_format(quell, copies):
    copies("in/a.wav")
    tool("ffmpeg -f lavfi -i color=s=32x32:d=3 -i noisy.wav in/b.mp4")
    quell("denoise", "in", "same")
    assert files_in("same") == ["a.wav", "b.mp4"]
    note, _ = quell("denoise", "in", "out", "--to", "flac", "--residual", "rest").stderr.decode().splitlines()
    assert "out/b.flac: not kept: the video stream" in note
    assert files_in("out") == files_in("rest") == ["a.flac", "b.flac"] and soundfile.info("out/a.flac").format == "FLAC"


def test_two_inputs_never_share_an_output(quell, copies):
    copies("x/a.wav", "y/a.wav", "y/b.wav")
    error, _ = quell("denoise", "x/a.wav", "y", "out", "--force", status=1).stderr.decode().splitlines()
    assert "out/a.wav: would be made from both" in error and files_in("out") == ["a.wav", "b.wav"]


def test_measure_filter_and_clean_is_one_pipeline(quell, copies):
    copies("corpus/x/1.wav", "corpus/y/1.wav")
    soundfile.write("corpus/clean.wav", SPEECH, RATE)
    measured = json.loads(quell("snr", "corpus", "--format", "json").stdout)
    listed = "".join(row["file"] + "\n" for row in measured if row["snr_db"] < 15)
    quell("denoise", "out", input=2 * listed.encode())
    assert files_in("out") == ["corpus/x/1.wav", "corpus/y/1.wav"]
    assert b"0 denoised" in quell("denoise", "out", input=b"").stderr


def test_a_listed_path_cannot_lead_out_of_the_output_folder(quell, copies):
    copies("work/a.wav")
    save("work/list.txt", b'"../noisy.wav"\r\n', os.fsencode(os.path.abspath("work/a.wav")))
    quell("denoise", "--files-from", "list.txt", "out", cwd="work")
    assert set(files_in("work/out")) == {"noisy.wav", os.path.abspath("work/a.wav")[1:]}


@pytest.mark.parametrize("change", ["input", "option", "empty output", "another's output"])
def test_a_stale_output_is_never_taken_as_done(quell, noisy, copies, change):
    copies("in/a.wav")
    quell("denoise", "in", "out")
    if change == "input":
        soundfile.write("in/a.wav", noisy / 2, RATE)
    elif change == "empty output":
        save("out/a.wav")
    elif change == "another's output":
        os.replace("noisy.wav", "out/a.wav")
    old = load("out/a.wav")
    options = ["--max-attenuation", 6] if change == "option" else []
    assert b"out/a.wav: exists, but was not made from" in quell("denoise", "in", "out", *options, status=1).stderr
    assert load("out/a.wav") == old
    quell("denoise", "in", "out", "--force", *options)
    assert b"1 already there" in quell("denoise", "in", "out", *options).stderr


def test_in_place_each_file_is_done_once_and_nothing_else_is_touched(quell, refused, copies):
    copies("in/b.wav", "in/room.wav", "outside/c.wav")
    os.symlink("b.wav", "in/a.wav")
    os.symlink("../outside/c.wav", "in/c.wav")
    quell("denoise", "noisy.wav", "once.wav", "--noise", "noisy.wav")
    refused("denoise", "in", "in", words=["--force"])
    summary = quell("denoise", "in", "in", "--force", "--noise", "in/room.wav").stderr
    assert b"1 denoised" in summary and b"3 other files" in summary
    assert load("in/b.wav") == load("once.wav") and os.path.islink("in/a.wav")
    assert load("in/room.wav") == load("outside/c.wav") == load("noisy.wav")


def test_an_input_folder_inside_the_output_loses_nothing(quell, copies):
    copies("top/in/a.wav", "top/in/in/a.wav")
    assert b"top/in/a.wav: is an input" in quell("denoise", "top/in", "top", "--force", status=1).stderr
    assert load("top/in/a.wav") == load("noisy.wav") != load("top/a.wav")
