"""No input is lost, no output is half written, and memory is bounded."""

import contextlib
import os
import pathlib
import re
import resource
import shutil
import signal
import subprocess

import numpy as np
import pytest
import soundfile
from audio import RATE, SANITIZED, UNCHANGED, load, read, save, tool


@contextlib.contextmanager
def writing(command):
    """The program in the midst of its output, waiting for more input."""

    def prepare():
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=prepare) as process:
        process.stdin.write(bytes(500_000))  # more than a pipe holds, so writing has begun when this returns
        yield process


def peak_kb(*arguments):
    # AddressSanitizer would otherwise hold on to freed memory.
    tool(f"env ASAN_OPTIONS=quarantine_size_mb=0 time -f %M -o peak {os.environ['QUELL']} {' '.join(arguments)}")
    return int(pathlib.Path("peak").read_text())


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


@pytest.mark.parametrize("output", ["noisy.wav", "out.flac", "out.ogg", "out.mp3", "out.m4a"])
def test_a_full_disk_leaves_everything_as_it_was(refused, noisy, output):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    refused("denoise", "noisy.wav", output, "--force", words=[output, "too large"], preexec_fn=limit_files)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGQUIT, signal.SIGKILL])
def test_a_kill_leaves_the_old_output(noisy, how):
    pathlib.Path("out.wav").write_text("old")
    command = [os.environ["QUELL"], "denoise", "-", "out.wav", "--raw", str(RATE), "--force"]
    with writing(command) as process:
        process.send_signal(how)
        assert process.wait() == -how
    assert pathlib.Path("out.wav").read_text() == "old"
    assert len(os.listdir()) == (3 if how == signal.SIGKILL else 2)


def test_a_file_that_appears_meanwhile_is_not_replaced():
    with writing([os.environ["QUELL"], "denoise", "-", "out.wav", "--raw", str(RATE)]) as process:
        save("out.wav", b"theirs")
        assert b"out.wav: exists" in process.communicate()[1] and process.returncode == 1
    assert os.listdir() == ["out.wav"] and load("out.wav") == b"theirs"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_replaced_file_keeps_its_owner(quell, noisy):
    os.chown("noisy.wav", 1234, 5678)
    quell("denoise", "noisy.wav", "noisy.wav", "--force")
    assert (os.stat("noisy.wav").st_uid, os.stat("noisy.wav").st_gid) == (1234, 5678)


@pytest.mark.skipif(SANITIZED, reason="LeakSanitizer does not run under a tracer")
@pytest.mark.parametrize("count", [1, 40])
def test_an_output_is_on_the_disk_before_it_has_its_name(noisy, count):
    os.mkdir("in")
    for i in range(count):
        soundfile.write(f"in/{i}.wav", noisy[:999], RATE)
    paths = "in out --jobs 1" if count > 1 else "in/0.wav out.wav"
    tool(f"strace -y -o calls -e trace=write,fsync,syncfs,/rename {os.environ['QUELL']} denoise {paths}")
    unsynced, named = set(), 0
    for call, file in re.findall(r"^(\w+)\(.*?(\.quell-\d+)", pathlib.Path("calls").read_text(), re.MULTILINE):
        assert not (call.startswith("rename") and file in unsynced)
        unsynced = {"write": unsynced | {file}, "fsync": unsynced - {file}, "syncfs": set()}.get(call, unsynced)
        named += call.startswith("rename")
    assert named == count


def test_a_plot_or_an_empty_name_destroys_nothing(refused, noisy):
    refused("snr", "noisy.wav", "--plot", "./noisy.wav", "--force", words=["is an input"])
    refused("snr", ".", "--plot", "noisy.wav", "--force", words=["is an input"])
    refused("denoise", "noisy.wav", "", words=["empty"], status=2)
    refused("denoise", "noisy.wav", words=["OUT"], status=2)


@pytest.mark.parametrize("command", ["denoise long.wav /dev/null", "denoise long.wav out.flac -f", "snr long.wav"])
def test_memory_does_not_grow_with_the_file(noisy, command):
    def peak_for(repeats):
        soundfile.write("long.wav", np.tile((noisy * 32768).astype(np.int16), repeats), RATE)
        return peak_kb(command)

    assert peak_for(300) < peak_for(10) + 3000


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs memory of its own")
def test_the_widest_file_fits_in_500_mb():
    second = np.random.default_rng(1).integers(-999, 999, (384000, 64), np.int16)
    with soundfile.SoundFile("wide.wav", "w", 384000, 64) as wide:
        for _ in range(3):
            wide.write(second)
    assert peak_kb("denoise wide.wav /dev/null") < 500_000
    os.remove("wide.wav")


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs memory of its own")
@pytest.mark.parametrize("megabytes", [450, 900])
def test_too_many_jobs_for_the_memory_end_in_one_line(quell, noisy, megabytes):
    os.mkdir("in")
    soundfile.write("one.wav", np.stack([noisy] * 8, axis=1), RATE)
    for i in range(64):
        shutil.copy("one.wav", f"in/{i}.wav")

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    result = quell("denoise", "in", "out", "--jobs", 64, *UNCHANGED, preexec_fn=limit_memory, status=None)
    [line] = result.stderr.decode().splitlines()
    assert (result.returncode, "--jobs" in line) in [(0, False), (1, True)]
    assert all(load(output) == load("one.wav") for output in pathlib.Path("out").glob("*"))
