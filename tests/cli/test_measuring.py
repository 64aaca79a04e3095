"""quell snr, mix and score."""

import csv
import io
import json
import os
import shutil
import xml.etree.ElementTree as xml

import numpy as np
import pytest
import soundfile
from audio import RATE, SPEECH, level_db, read, tool

MEASURES = ["snr_db", "active_snr_db", "segmental_snr_db", "noise_dbfs", "speech_fraction"]


def rows(quell, *arguments, **options):
    return json.loads(quell(*arguments, "--format", "json", **options).stdout)


def test_each_channel_gets_a_row_and_null_where_there_is_no_measure(quell, noisy):
    soundfile.write("in.flac", np.stack([noisy, noisy - SPEECH, 0 * noisy], axis=1), RATE)
    speech, noise, silent = rows(quell, "snr", "./in.flac")
    assert (speech["file"], speech["channel"], speech["status"]) == ("./in.flac", 0, "ok")
    assert speech["snr_db"] == pytest.approx(level_db(SPEECH) - level_db(noisy - SPEECH), abs=1.5)
    assert (noise["status"], noise["snr_db"], round(noise["noise_dbfs"])) == ("no_speech", None, -34)
    assert (silent["channel"], silent["status"]) == (2, "silent") and all(silent[name] is None for name in MEASURES)


def test_the_columns_keep_their_order(quell, noisy):
    later = ["speech_band_snr_db", "duration_s", "sample_rate", "peak_dbfs", "clipped_fraction", "bandwidth_hz"]
    columns = ["file", "channel", "status", *MEASURES, "error", *later]
    assert list(rows(quell, "snr", "noisy.wav")[0]) == columns
    assert quell("snr", "noisy.wav", "--format", "csv").stdout.decode().splitlines()[0] == ",".join(columns)


def test_a_recordings_faults_show_with_or_without_speech(quell, noisy):
    tool("sox -R noisy.wav telephone.wav rate 8000 rate 48000")
    beep = np.sin(np.arange(2 * RATE)) / 2
    beep[[100, 9000]] = -1
    soundfile.write("beep.wav", beep, RATE)
    telephone, beep = rows(quell, "snr", "telephone.wav", "beep.wav")
    assert (telephone["sample_rate"], telephone["duration_s"], telephone["clipped_fraction"]) == (48000, 3, 0)
    assert telephone["bandwidth_hz"] == pytest.approx(4000, abs=400)
    assert telephone["speech_band_snr_db"] == pytest.approx(telephone["snr_db"], abs=1)
    assert (beep["status"], beep["speech_band_snr_db"], beep["peak_dbfs"]) == ("no_speech", None, 0)
    assert beep["clipped_fraction"] == pytest.approx(2 / (2 * RATE), abs=1e-6)


def test_segments_in_each_format(quell, refused):
    pause = np.zeros(2 * RATE)
    speech = np.concatenate([pause, SPEECH, pause, SPEECH])
    noise = np.random.default_rng(1).normal(0, 0.01, len(speech))
    soundfile.write("in.wav", np.stack([speech + noise, noise], axis=1), RATE)
    *spoken, unspoken, missing = listed = rows(quell, "snr", "in.wav", "missing.wav", "--segments", status=1)
    covered = [any(row["start_s"] <= time_s <= row["end_s"] for row in spoken) for time_s in (1, 3, 6, 8)]
    assert covered == [False, True, False, True] and {row["channel"] for row in spoken} == {0}
    assert (unspoken["channel"], unspoken["status"], unspoken["start_s"]) == (1, "no_speech", None)
    assert missing["status"] == "unreadable"

    table = csv.DictReader(io.StringIO(quell("snr", "in.wav", "--segments", "--format", "csv").stdout.decode()))
    assert [float(row["end_s"]) for row in table if row["end_s"]] == [row["end_s"] for row in spoken]
    header, *lines = quell("snr", "in.wav", "--segments", "--plot", "plot.svg").stdout.decode().splitlines()
    assert header.split() == ["channel", "start_s", "end_s", "status", "file"] and len(lines) == len(listed) - 1
    assert sum(node.get("fill") == "#a9bfd6" for node in xml.parse("plot.svg").getroot()) == len(spoken)
    refused("snr", "in.wav", "--segments", "--window", 2, words=["--segments", "--window"], status=2)


def test_the_papers_modes_are_selectable(quell, noisy):
    [easy], [compensated] = (rows(quell, "snr", "noisy.wav", "--method", m) for m in ("gmm-easy", "gmm-compensated"))
    assert 3 < compensated["segmental_snr_db"] < easy["segmental_snr_db"] < 15


def test_one_bad_file_among_many_and_the_order_is_fixed(quell, noisy):
    os.mkdir("corpus")
    for i in range(40):
        soundfile.write(f"corpus/{i:02}.wav", noisy[: 100 + i % 5 * 10000], RATE)
    open("corpus/17.wav", "w").write("not audio, but long enough to be looked at")
    serial, parallel = (rows(quell, "snr", "corpus", "--jobs", jobs, status=1) for jobs in (1, 5))
    assert serial == parallel
    open("corpus/notes.txt", "w").close()
    assert b"1 other file left alone" in quell("snr", "corpus", status=1).stderr
    assert [row["file"] for row in serial] == [f"corpus/{i:02}.wav" for i in range(40)]
    assert [(row["file"], row["error"]) for row in serial if row["status"] == "unreadable"] == [
        ("corpus/17.wav", "its format is not recognised as audio or video")
    ]


@pytest.mark.parametrize("arguments", [[], ["--files-from", "-"]])
def test_a_list_as_windows_saves_it(quell, refused, noisy, arguments):
    listed = rows(quell, "snr", *arguments, input='noisy.wav \r\n\r\n\r"./noisy.wav"'.encode("utf-8-sig"))
    assert [(row["file"], row["status"]) for row in listed] == [("noisy.wav", "ok"), ("./noisy.wav", "ok")]
    refused("snr", *arguments, input="noisy.wav\n".encode("utf-16"), words=["UTF-16"])


def test_audio_on_standard_input(quell, noisy):
    assert rows(quell, "snr", "-", input=open("noisy.wav", "rb").read())[0]["status"] == "ok"


def test_names_stay_text(quell, noisy):
    names = ['=1+1, "é" <b>.WAV', "two\nlines.wav"]
    for name in names:
        shutil.copy("noisy.wav", name)
    assert [row["file"] for row in rows(quell, "snr", *names)] == names
    table = csv.DictReader(io.StringIO(quell("snr", *names, "--format", "csv").stdout.decode()))
    assert [row["file"] for row in table] == ["'" + names[0], names[1]]
    assert len(quell("snr", *names).stdout.splitlines()) == 3
    quell("snr", names[0], "--plot", "one.svg")
    assert {names[0], "Level (dBFS)", "SNR (dB)", "noise"} <= {n.text for n in xml.parse("one.svg").getroot()}
    quell("snr", names[0], "--plot", "gmm.svg", "--method", "gmm-easy")
    assert {names[0], "noisy speech"} <= {n.text for n in xml.parse("gmm.svg").getroot()}
    quell("snr", *names, "--plot", "all.svg")
    assert "2 measurements; 0 more have no SNR" in {node.text for node in xml.parse("all.svg").getroot()}


def test_a_timeline_follows_the_noise(quell, noisy):
    soundfile.write("in.wav", np.concatenate([noisy, SPEECH + 3.16 * (noisy - SPEECH), noisy[:100]]), RATE)
    first, second, rest = rows(quell, "snr", "in.wav", "--window", 3)
    assert (second["start_s"], second["end_s"], rest["status"]) == (3, 6, "too_short")
    assert second["noise_dbfs"] - first["noise_dbfs"] == pytest.approx(10, abs=1)


@pytest.mark.parametrize("snr_db", [10, -30])
def test_mix_sets_the_snr_without_clipping_and_score_finds_it(quell, snr_db):
    soundfile.write("speech.wav", np.stack([SPEECH, SPEECH], axis=1), RATE)
    soundfile.write("noise.wav", np.random.default_rng(1).normal(0, 0.1, 7001), RATE)
    quell("mix", "speech.wav", "noise.wav", "mix.wav", f"--snr={snr_db}")
    assert level_db(SPEECH) - level_db(read("mix.wav") - read("speech.wav")) == pytest.approx(snr_db, abs=0.01)
    left, right = rows(quell, "score", "speech.wav", "mix.wav")
    assert left["si_sdr_db"] == right["si_sdr_db"] == pytest.approx(snr_db, abs=2 if snr_db < 0 else 0.1)
    assert -10 <= left["segmental_snr_db"] < max(snr_db, -9)


def test_mix_and_score_refuse_what_does_not_match(refused, noisy):
    soundfile.write("short.wav", noisy[:-1], RATE)
    soundfile.write("slow.wav", noisy, 8000)
    soundfile.write("silent.wav", 0 * noisy, RATE)
    refused("score", "noisy.wav", "short.wav", words=["short.wav", "shorter"])
    refused("mix", "noisy.wav", "slow.wav", "out.wav", "--snr", 0, words=["slow.wav", "8000 Hz"])
    refused("mix", "noisy.wav", "silent.wav", "out.wav", "--snr", 0, words=["silent.wav", "silent"])
    refused("mix", "noisy.wav", "short.wav", "out.flac", "--snr=-30", words=["would clip"])
