"""The plugin in real hosts."""

import ctypes
import os

import numpy as np
import pytest
import soundfile
from audio import RATE, read, tool

LATENCY = 512
# host: (command, the delay that it leaves in)
HOSTS = {
    "applyplugin": ("applyplugin in.wav out.wav {plugin} {label} 18", LATENCY),
    "ffmpeg": ("ffmpeg -i in.wav -af ladspa=file={plugin}:plugin={label}:controls=c0=18:latency=1 out.wav", 0),
    "sox": ("sox -D in.wav out.wav ladspa -l {plugin} {label} 18", 0),
}

pytestmark = pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the hosts cannot load a sanitized plugin")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("label", ["quell_mono", "quell_stereo"])
def test_a_host_gets_what_the_program_gives(quell, noisy, host, label):
    soundfile.write("in.wav", noisy if label == "quell_mono" else np.stack([noisy, noisy[::-1]], axis=1), RATE)
    quell("denoise", "in.wav", "expected.wav", "--causal", "--link-channels", "--max-attenuation", 18)
    command, delay = HOSTS[host]
    tool(command.format(plugin=os.environ["QUELL_LADSPA"], label=label))
    count = len(noisy) - LATENCY
    assert np.abs(read("out.wav")[delay:][:count] - read("expected.wav")[:count]).max() < 1e-4


def test_the_plugin_describes_itself():
    description = tool(f"analyseplugin {os.environ['QUELL_LADSPA']}").decode()
    for part in (
        '"quell_mono"',
        '"quell_stereo"',
        "0 to 50, default 25",
        '"latency" output, control',
        "Hard Real-Time",
    ):
        assert part in description


class Descriptor(ctypes.Structure):
    """LADSPA_Descriptor, up to the calls that the test makes."""

    _fields_ = [
        ("description", ctypes.c_void_p * 11),
        ("instantiate", ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_ulong)),
        ("connect_port", ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_void_p)),
    ]


def test_connecting_a_port_writes_through_no_other():
    find = ctypes.CDLL(os.environ["QUELL_LADSPA"]).ladspa_descriptor
    find.restype = ctypes.POINTER(Descriptor)
    mono = find(ctypes.c_ulong(0))
    plugin = mono.contents.instantiate(mono, RATE)
    latency, limit = ctypes.c_float(), ctypes.c_float()
    mono.contents.connect_port(plugin, 1, ctypes.byref(latency))
    assert latency.value == LATENCY
    latency.value = -1  # the host has put this memory to another use
    mono.contents.connect_port(plugin, 0, ctypes.byref(limit))
    assert latency.value == -1
