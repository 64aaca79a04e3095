"""Every quell method beside its peers."""

import bridge
import measures
import numpy as np
import quell
from corpus import FULL_RATE, RATE
from measures import musical_noise
from pages import numbers
from peers import PEERS, peer
from systems import METHODS, UNPROCESSED
from workshop import in_parallel

HEADER = ["PESQ", "STOI", "SI-SDR", "DNSMOS signal", "DNSMOS overall"]
NOT_CAUSAL = ("steady", "wmm-batch")  # they take their model from the whole recording
FULL_BAND_SYSTEMS = (UNPROCESSED, "default", "statistical", "WebRTC", "RNNoise", "DeepFilterNet")


def mean_pesq(denoise, pairs, rate=RATE):
    def pesq(pair):
        return measures.wideband_pesq(*(measures.resampled(x, rate, RATE) for x in (pair[0], denoise(pair[1]))))

    return np.mean(in_parallel(pesq, pairs))


def peer_at_its_best(name, pairs, rate):
    """A peer gets the setting that suits this very set, which quell does not."""
    sample = pairs[:: max(len(pairs) // 50, 1)]
    best = max(PEERS[name].settings, key=lambda setting: mean_pesq(peer(name, setting, rate), sample, rate))
    unit = " dB" if isinstance(best, int) else ""
    return f"{name}, {best}{unit}" if best else name, peer(name, best, rate)


def denoisers(systems, pairs, causal, rate=RATE):
    """The label and the function of each row that these systems have in a causal or a look-ahead table."""
    for name in systems:
        if name == UNPROCESSED and causal:
            yield name, lambda signal: signal
        elif name in PEERS and PEERS[name].causal == causal:
            yield peer_at_its_best(name, pairs, rate)
        elif name in METHODS and not (causal and name in NOT_CAUSAL):
            yield f"quell `{name}`", lambda signal, name=name: quell.denoise(signal, rate, method=name, causal=causal)
            if causal and name == "default":
                yield "quell `default`, low latency", lambda x: quell.denoise(x, rate, causal=True, low_latency=True)


def scores(denoise, pairs, rate=RATE):
    """Only SI-SDR sees above 8 kHz: the other measures are made for 16 kHz."""

    def scored(pair):
        output = denoise(pair[1])
        si_sdr = bridge.score(pair[0], output, rate)[0]
        clean, output = (measures.resampled(signal, rate, RATE) for signal in (pair[0], output))
        return output, measures.wideband_pesq(clean, output), measures.stoi(clean, output), si_sdr

    outputs, pesq, stoi, si_sdr = zip(*in_parallel(scored, pairs), strict=True)
    signal, _, overall = np.mean(in_parallel(measures.dnsmos_of_piece, measures.dnsmos_pieces(outputs)), axis=0)
    return [*numbers([np.mean(pesq), np.mean(stoi)], 3), *numbers([np.mean(si_sdr)], 1), *numbers([signal, overall], 3)]


def voicebank(corpus, pages, causal, kind):
    pairs = corpus.voicebank()
    clean = [(speech, speech) for speech, _ in pairs[::8]]
    rows = [
        [label, *scores(denoise, pairs), *numbers([mean_pesq(denoise, clean), musical_noise(corpus, denoise)])]
        for label, denoise in denoisers(pages.systems, pairs, causal)
    ]
    pages.renew(f"voicebank {kind}", [kind.capitalize(), *HEADER, "Clean PESQ", "Musical noise"], rows)


def mixtures(corpus, pages, causal, kind):
    for folder in ("noise", "noisex"):
        pairs = corpus.mixtures(folder, (0, 5, 10, 15), seconds=4.5, repeats=2, lead_s=0.5)
        rows = [[label, *scores(denoise, pairs)] for label, denoise in denoisers(pages.systems, pairs, causal)]
        pages.renew(f"{folder} {kind}", [kind.capitalize(), *HEADER], rows)


def full_band(corpus, pages):
    pairs = corpus.full_band((0, 5, 10, 15))
    systems = [name for name in pages.systems if name in FULL_BAND_SYSTEMS]
    rows = [
        [label, *scores(denoise, pairs, FULL_RATE)] for label, denoise in denoisers(systems, pairs, True, FULL_RATE)
    ]
    pages.renew("full band", ["Causal", *HEADER], rows)


def run(corpus, pages):
    for causal, kind in ((True, "causal"), (False, "look-ahead")):
        voicebank(corpus, pages, causal, kind)
        mixtures(corpus, pages, causal, kind)
    full_band(corpus, pages)
