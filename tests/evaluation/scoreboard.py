"""Every quell method beside its peers."""

import functools

import bridge
import measures
import numpy as np
from corpus import RATE, noise_at, silence
from pages import numbers
from peers import PEERS, run_peer
from workshop import in_parallel


def mean_pesq(system, pairs):
    return np.mean(in_parallel(lambda pair: measures.wideband_pesq(pair[0], system(pair[1])), pairs))


def peers_at_their_best(pairs, causal):
    """Each peer gets the setting that suits this very set, which quell does not."""
    sample = pairs[:: max(len(pairs) // 50, 1)]
    for name, (_, settings, is_causal) in PEERS.items():
        if is_causal == causal:
            best = max(settings, key=lambda setting: mean_pesq(functools.partial(run_peer, name, setting), sample))
            unit = " dB" if isinstance(best, int) else ""
            yield f"{name}, {best}{unit}" if best else name, functools.partial(run_peer, name, best)


def systems(pairs, causal):
    if causal:
        yield "Noisy input", lambda signal: signal
    for method in bridge.METHODS:
        if not (causal and method == "wmm-batch"):
            yield f"quell `{method}`", functools.partial(bridge.denoise, method=method, causal=causal)
        if causal and method == "default":
            yield "quell `default`, low latency", functools.partial(bridge.denoise, causal=True, low_latency=True)
    yield from peers_at_their_best(pairs, causal)


def musical_noise(corpus, system):
    def in_noise(name):
        speech = np.concatenate([corpus.talker("bdl", 20), silence(3)])
        noisy = speech + noise_at(10, speech, corpus.noisex(name))
        pause = slice(round(20.5 * RATE), round(22.8 * RATE))
        return measures.log_kurtosis_ratio(noisy[pause], system(noisy)[pause])

    return np.mean([in_noise(name) for name in ("white", "pink", "f16")])


def row(system, pairs):
    def scored(pair):
        clean, output = pair[0], system(pair[1])
        return (
            output,
            measures.wideband_pesq(clean, output),
            measures.stoi(clean, output),
            bridge.score(clean, output)[0],
        )

    outputs, pesq, stoi, si_sdr = zip(*in_parallel(scored, pairs), strict=True)
    signal, _, overall = np.mean(in_parallel(measures.dnsmos_of_piece, measures.dnsmos_pieces(outputs)), axis=0)
    return [*numbers([np.mean(pesq), np.mean(stoi)], 3), *numbers([np.mean(si_sdr)], 1), *numbers([signal, overall], 3)]


def run(corpus, pages):
    header = ["PESQ", "STOI", "SI-SDR", "DNSMOS signal", "DNSMOS overall"]
    voicebank = corpus.voicebank()
    clean = [(speech, speech) for speech, _ in voicebank[::8]]
    for causal, kind in ((True, "causal"), (False, "look-ahead")):
        rows = [
            [name, *row(system, voicebank), *numbers([mean_pesq(system, clean), musical_noise(corpus, system)])]
            for name, system in systems(voicebank, causal)
        ]
        pages.table(f"voicebank {kind}", [kind.capitalize(), *header, "Clean PESQ", "Musical noise"], rows)
        for folder, repeats in (("noise", 2), ("noisex", 2)):
            pairs = corpus.mixtures(folder, (0, 5, 10, 15), seconds=4.5, repeats=repeats, lead_s=0.5)
            rows = [[name, *row(system, pairs)] for name, system in systems(pairs, causal)]
            pages.table(f"{folder} {kind}", [kind.capitalize(), *header], rows)
