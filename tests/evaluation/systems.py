"""The systems that the tables compare, by the names that --systems takes, in the order of the rows."""

UNPROCESSED = "Unprocessed"
METHODS = ("default", "statistical", "steady", "wmm", "wmm-batch", "dd-lsa", "gmm-map", "gmm-cdf", "ms-wiener")
PEER_NAMES = ("speexdsp", "WebRTC", "RNNoise", "DeepFilterNet", "afftdn", "noisereduce", "sox noisered")
SYSTEMS = (UNPROCESSED, *METHODS, *PEER_NAMES)


def system_of(label):
    """A row's label is its system, and after a comma its setting: "quell `default`, low latency"."""
    return label.split(",")[0].removeprefix("quell ").strip("`")
