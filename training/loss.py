"""How far the network's outputs are from what they should be. Arrays are (frames, lanes, sub-bands)."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from training.examples import CENTRES_HZ, COHERENCE, MORE, NOISE, POWER, SPEECH, SPOKEN, WIDTHS
from training.network import Outputs

LEAST_GAIN = 0.02  # -34 dB; going deeper is not worth any of the network's few weights
PAUSE_WEIGHT = 2  # scenes hold fewer pauses than life does
LN2 = float(np.log(2))


def bark(hz: NDArray[np.float64]) -> NDArray[np.float64]:
    """Zwicker and Terhardt 1980."""
    return np.asarray(13 * np.arctan(0.00076 * hz) + 3.5 * np.arctan((hz / 7500) ** 2))


def band_sums(position: NDArray[np.float64], edges: NDArray[np.float64]) -> NDArray[np.float32]:
    """(sub-bands, bands): sums the power of the sub-bands whose position lies between two edges."""
    return np.asarray(WIDTHS[:, None] * ((position[:, None] >= edges[:-1]) & (position[:, None] < edges[1:])), "f4")


BARK_SUMS = band_sums(bark(CENTRES_HZ), np.linspace(0.5, 21.3, 49))
BARK_HZ = CENTRES_HZ @ BARK_SUMS / BARK_SUMS.sum(axis=0)
BARK_WIDTHS = (bark(BARK_HZ + 15.6 * BARK_SUMS.sum(axis=0)) - bark(BARK_HZ - 15.6 * BARK_SUMS.sum(axis=0))).astype("f4")
_KHZ = BARK_HZ / 1000
THRESHOLD_DB = 3.64 * _KHZ**-0.8 - 6.5 * np.exp(-0.6 * (_KHZ - 3.3) ** 2) + 1e-3 * _KHZ**4  # Terhardt 1979
# Speech of unit power, heard at about 90 dB through a 100 Hz high-pass, as intensity for each Bark.
TO_INTENSITY = (BARK_SUMS * 1e9 / 256 / BARK_WIDTHS / (1 + (100 / BARK_HZ) ** 4)).astype("f4")
THIRD_OCTAVE_SUMS = band_sums(CENTRES_HZ, 150 * 2 ** ((np.arange(17) - 0.5) / 3))


def pooled(power: Array, sums: NDArray[np.float32]) -> Array:
    return (power.reshape(-1, power.shape[-1]) @ sums).reshape(*power.shape[:-1], -1)


def raised(x: Array, exponent: float) -> Array:
    return jnp.exp(exponent * jnp.log(x))


def spectral_error(log_output: Array, log_target: Array, coherence: Array) -> Array:
    """Of magnitudes raised to 0.3, with some of the phase error (Braun and Tashev 2021). Too little counts more."""
    output, target = jnp.exp(0.15 * log_output), jnp.exp(0.15 * log_target)
    error = output - target
    squares = jnp.where(error < 0, 2, 1) * error**2 + 0.5 * output * target * (1 - coherence)
    return jnp.sqrt(squares.mean(axis=2).mean(axis=0) + 1e-8).mean()


def distortion(output: Array, target: Array, coherence: Array) -> Array:
    """The logarithm of the error's energy. It alone minds a loud mistake, such as a clang kept or a scream lost."""
    error = pooled(output + target - 2 * jnp.sqrt(output * target) * coherence, WIDTHS[:, None]).mean(axis=0)
    return jnp.log(error + 1e-3 * pooled(target, WIDTHS[:, None]).mean(axis=0) + 1e-4).mean()


def pause_error(output: Array, target: Array, spoken: Array) -> Array:
    """Sound that is left in a pause, and sound that is lost just after one because the network opened late."""
    excess = (pooled(output, WIDTHS[:, None]) / pooled(target, WIDTHS[:, None]))[..., 0]
    opening = spoken[3:] * (1 - spoken[:-3])
    return (jnp.log1p(excess) * (1 - spoken)).mean() + 10 * (jax.nn.relu(0.8 - excess[3:]) * opening).mean()


def loudness(intensity: Array) -> Array:
    """Zwicker's law, in sones for each Bark."""
    threshold = jnp.asarray(10 ** (THRESHOLD_DB / 10))
    return 0.19 * (2 * threshold) ** 0.23 * jnp.maximum(raised(0.5 + 0.5 * intensity / threshold, 0.23) - 1, 0)


def disturbance(output: Array, target: Array) -> Array:
    """The audible difference in loudness, in which added sound counts more (after Rix and others 2001)."""
    output, target = pooled(output, TO_INTENSITY), pooled(target, TO_INTENSITY)
    # A listener forgives a slow change of colour, and some change of level.
    target *= jnp.clip(jax.lax.stop_gradient(output.mean(axis=0) + 1e3) / (target.mean(axis=0) + 1e3), 0.5, 2)
    level = target.sum(axis=2, keepdims=True)
    output *= jnp.clip((level + 5e3) / (output.sum(axis=2, keepdims=True) + 5e3), 3e-4, 5) ** 0.75

    heard, meant = loudness(output), loudness(target)
    audible = jax.nn.relu(jnp.abs(heard - meant) - 0.25 * jnp.minimum(heard, meant)) * BARK_WIDTHS
    excess = (output + 50) / (target + 50)
    added = jnp.clip(2 * excess - 3, 0, 12)
    frames = jnp.stack([jnp.sqrt((audible**2).sum(axis=2) * BARK_WIDTHS.sum() + 1e-6), (audible * added).sum(axis=2)])
    frames = 60 * jnp.tanh(frames * raised((level[..., 0] + 1e5) / 1e7, -0.04) / 60)
    # The worst moments of each syllable count most, and then the worst syllables.
    syllables = raised((frames.reshape(2, -1, 16, frames.shape[-1]) ** 6).mean(axis=2) + 1e-6, 1 / 3)
    differing, intruding = jnp.sqrt(syllables.mean(axis=1))
    return jnp.log1p(0.1 * differing + 0.031 * intruding).mean()  # a hopeless clip is not worth much


def envelope_error(output: Array, target: Array, spoken: Array) -> Array:
    """One less the correlation of third-octave envelopes over a third of a second (after Taal and others 2011)."""

    def segments(values: Array) -> Array:
        return jnp.concatenate([values[:120], values[8:]]).reshape(-1, 24, *values.shape[1:])

    weight = segments(spoken[..., None])
    count = weight.sum(axis=1, keepdims=True) + 1e-3
    heard, meant = (segments(jnp.sqrt(pooled(x, THIRD_OCTAVE_SUMS) + 1e-9)) * weight for x in (output, target))
    scale = jnp.sqrt((meant**2).sum(axis=1, keepdims=True) / ((heard**2).sum(axis=1, keepdims=True) + 1e-12) + 1e-12)
    heard = jnp.minimum(heard * scale, 6.6 * meant)
    heard, meant = ((x - x.sum(axis=1, keepdims=True) / count) * weight for x in (heard, meant))
    correlation = (heard * meant).sum(axis=1) * jax.lax.rsqrt((heard**2).sum(axis=1) * (meant**2).sum(axis=1) + 1e-12)
    counted = jax.nn.relu(count[:, 0] - 6)
    return ((1 - correlation) * counted).mean() / (counted.mean() + 1e-3)


def meter_error(noise_odds: Array, power: Array, speech: Array, noise: Array) -> Array:
    """In nepers of power: of the noise in each frame, and of noise and speech in the whole chunk."""
    sums = np.stack([WIDTHS, WIDTHS * (CENTRES_HZ > 100), WIDTHS * (CENTRES_HZ > 1000)], axis=1)
    total, true_speech, true_noise = (pooled(x, sums) for x in (power, speech, noise))
    found_noise = pooled(jax.nn.sigmoid(noise_odds) * power, sums)
    found_speech = jax.nn.relu(total - found_noise)

    def error(found: Array, true: Array, floor: Array) -> Array:
        return jnp.sqrt(jnp.log((found + floor) / (true + floor)) ** 2 + 0.01).mean()

    whole_noise, whole = true_noise.mean(axis=0), total.mean(axis=0)
    floor = 1e-5 * whole + 1e-9
    return (
        0.5 * error(found_noise, true_noise, 0.3 * whole_noise + floor)
        + error(found_noise.mean(axis=0), whole_noise, floor)
        + error(found_speech.mean(axis=0), true_speech.mean(axis=0), 0.1 * whole_noise + floor)
    )


WEIGHTS = {
    "spectral": 1.0,
    "distortion": 0.015,
    "pause": 0.04,
    "disturbance": 0.4,
    "envelope": 1.6,
    "meter": 0.06,
    "speech": 0.06,
}


def terms(outputs: Outputs, rows: Array) -> dict[str, Array]:
    power, speech, noise = (jnp.exp(LN2 * rows[row]) for row in (POWER, SPEECH, NOISE))
    gain = LEAST_GAIN + (1 - LEAST_GAIN) * jax.nn.sigmoid(outputs.snr)
    output, target = gain**2 * power, speech + LEAST_GAIN**2 * noise
    spoken = rows[MORE, :, :, SPOKEN]
    coherence = 1 - (1 - rows[COHERENCE]) * speech / target
    return {
        "spectral": spectral_error(jnp.log(output), jnp.log(target), coherence),
        "pause": pause_error(output, target, spoken),
        "distortion": distortion(output, target, coherence),
        "disturbance": disturbance(output, target),
        "envelope": envelope_error(output, target, spoken),
        "meter": meter_error(outputs.noise_share, power, speech, noise),
        "speech": jnp.where(
            spoken, jax.nn.softplus(-outputs.speech), PAUSE_WEIGHT * jax.nn.softplus(outputs.speech)
        ).mean(),
    }


def total(terms: dict[str, Array]) -> Array:
    return jnp.stack([WEIGHTS[name] * term for name, term in terms.items()]).sum()
