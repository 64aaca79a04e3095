#pragma once

// Sounds of daily life, generated apart from those of training/ so that the network has not met them.

#include <cmath>
#include <numbers>
#include <random>

#include "support/signals.hpp"

namespace quell::test::sounds {

inline constexpr double turn = 2 * std::numbers::pi;

inline Signal at_db(double db, const Signal& signal) { return db_to_amplitude(db - power_db(signal)) * signal; }

/// Times `gain(seconds)`.
template <class Gain>
Signal shaped(Signal signal, Gain gain, int sample_rate = rate) {
  for (std::size_t i = 0; i < signal.size(); ++i) signal[i] *= gain(static_cast<double>(i) / sample_rate);
  return signal;
}

inline Signal low_passed(Signal signal, double hz) {
  const auto keep = static_cast<float>(std::exp(-turn * hz / rate));
  for (std::size_t i = 1; i < signal.size(); ++i) signal[i] = (1 - keep) * signal[i] + keep * signal[i - 1];
  return signal;
}

inline Signal resonating(Signal signal, double hz, double width_hz) {
  const double radius = std::exp(-turn / 2 * width_hz / rate);
  const double feedback = 2 * radius * std::cos(turn * hz / rate);
  for (std::size_t i = 2; i < signal.size(); ++i)
    signal[i] += feedback * signal[i - 1] - radius * radius * signal[i - 2];
  return signal;
}

inline Signal dying(Signal signal, double time_constant_s, int sample_rate = rate) {
  return shaped(std::move(signal), [=](double t) { return std::exp(-t / time_constant_s); }, sample_rate);
}

/// `make(random)` again and again, about so far apart. `random()` is from 0 to 1.
template <class Make>
Signal scattered(double seconds, double apart_s, unsigned seed, Make make) {
  std::mt19937 engine(seed);
  const auto random = [&] { return static_cast<double>(engine()) / 0x1p32; };
  Signal track(samples_in(seconds));
  for (double at_s = 0.1; at_s < seconds; at_s += apart_s * (0.5 + random())) {
    const Signal made = make(random);  // one draw in each statement, so that every compiler makes the same sound
    const Signal sound = (0.4 + random()) * made;
    for (std::size_t i = 0, at = samples_in(at_s); i < sound.size() && at < track.size(); ++i, ++at)
      track[at] += sound[i];
  }
  return track;
}

inline Signal typing(double seconds, unsigned seed = 1) {
  return scattered(seconds, 0.14, seed, [](auto random) {
    const Signal strike = dying(white_noise(0.05, 1, 1e6 * random()), 0.004);
    return strike + 0.3 * resonating(strike, 1200 + 2500 * random(), 300);
  });
}

inline Signal clicks(double seconds, unsigned seed = 1) {
  return scattered(seconds, 0.4, seed, [](auto /*random*/) { return Signal{1, -0.6F, 0.2F}; });
}

inline Signal dishes(double seconds, unsigned seed = 1) {
  return scattered(seconds, 0.45, seed, [](auto random) {
    Signal ring = dying(white_noise(0.3, 1, 1e6 * random()), 0.002);
    for (int n = 0; n < 4; ++n) {
      const double ringing_s = 0.02 + 0.03 * random();
      ring = ring + dying(tone(0.3, 1500 + 5500 * random(), 0.4), ringing_s);
    }
    return ring;
  });
}

inline Signal doors(double seconds, unsigned seed = 1) {
  return scattered(seconds, 1.3, seed,
                   [](auto random) { return low_passed(dying(white_noise(0.5, 1, 1e6 * random()), 0.06), 300); });
}

inline Signal fan(double seconds, unsigned seed = 1) { return low_passed(white_noise(seconds, 1, seed), 400); }

inline Signal gusts(double seconds, unsigned seed = 1) {
  return shaped(low_passed(fan(seconds, seed), 150),
                [](double t) { return std::exp(std::sin(3 * t) + std::sin(7 * t)); });
}

inline Signal waves(double seconds, unsigned seed = 1) {
  return shaped(low_passed(white_noise(seconds, 1, seed), 1500), [](double t) { return std::exp(std::sin(1.7 * t)); });
}

inline Signal street(double seconds, unsigned seed = 1) {
  return at_db(0, gusts(seconds, seed)) + at_db(-3, waves(seconds, seed + 1)) + at_db(-12, doors(seconds, seed));
}

/// The demo's talker, many times over at other speeds.
inline Signal babble(double seconds, unsigned seed = 1) {
  const Signal speech = real_speech();
  Signal crowd(samples_in(seconds));
  for (std::size_t n = 0; n < 12; ++n) {
    for (std::size_t i = 0; i < crowd.size(); ++i) {
      const double at = static_cast<double>(i + 9001 * n + 777 * seed) * (0.8 + 0.06 * static_cast<double>(n));
      const auto whole = static_cast<std::size_t>(at);
      crowd[i] += std::lerp(speech[whole % speech.size()], speech[(whole + 1) % speech.size()], at - std::floor(at));
    }
  }
  return crowd;
}

/// Tones that sound together, on and off.
inline Signal beeping(double seconds, std::initializer_list<double> pitches_hz, double on_s, double period_s) {
  Signal chord(samples_in(seconds));
  for (const double hz : pitches_hz) chord = chord + tone(seconds, hz, 1);
  return shaped(chord, [=](double t) { return std::fmod(t + on_s, period_s) > period_s - on_s; });
}

inline Signal dialling(double seconds, unsigned seed = 1) {
  return scattered(seconds, 0.3, seed, [](auto random) {
    const auto pick = [&](std::array<double, 3> hz) {
      return tone(0.12, hz[static_cast<std::size_t>(3 * random())], 1);
    };
    const Signal row = pick({697, 770, 852});
    return row + pick({1209, 1336, 1477});
  });
}

/// Plucked chords.
inline Signal music(double seconds, unsigned seed = 1) {
  return scattered(seconds, 0.35, seed, [](auto random) {
    const double root_hz = 130.8 * std::exp2(std::floor(19 * random()) / 12);
    Signal chord(samples_in(1.2));
    for (const double step : {1.0, 1.26, 1.498}) {
      for (int n = 1; n < 7; ++n) chord = chord + dying(tone(1.2, n * step * root_hz, 1.0 / n), 0.35 / std::sqrt(n));
    }
    return chord;
  });
}

/// An "ah" whose pitch is `pitch_hz(seconds)`, with a little breath.
template <class Pitch>
Signal voice(double seconds, Pitch pitch_hz) {
  Signal source = white_noise(seconds, 0.01, 5);
  double phase = 0;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const double hz = pitch_hz(static_cast<double>(i) / rate);
    phase += turn * hz / rate;
    for (int n = 1; n * hz < 6000; ++n) source[i] += std::sin(n * phase) / n;
  }
  const Signal vowel = at_db(0, resonating(source, 800, 150)) + at_db(-5, resonating(source, 1250, 170)) +
                       at_db(-16, resonating(source, 2900, 250)) + at_db(-8, source);
  return shaped(vowel, [=](double t) { return std::min({t / 0.04, (seconds - t) / 0.04, 1.0}); });
}

inline Signal sung_note(double seconds, double hz, double vibrato) {
  return voice(seconds, [=](double t) { return hz * (1 + vibrato * std::sin(turn * 5.5 * t)); });
}

inline Signal scream(double top_hz) {
  return voice(1.2,
               [=](double t) { return top_hz * (1 - 0.5 * std::pow(t - 0.55, 2) + 0.008 * std::sin(turn * 43 * t)); });
}

inline Signal laughter() {
  const Signal held = voice(1.6, [](double t) { return 330 - 50 * t - 250 * std::fmod(t, 0.2); });
  return shaped(held, [](double t) { return std::pow(std::max(std::sin(turn * 5 * t), 0.0), 1.5); }) +
         at_db(-16, resonating(white_noise(1.6, 1, 9), 1400, 900));
}

inline Signal whisper() {
  return scattered(3, 0.3, 4, [](auto random) {
    const Signal breath = white_noise(0.22, 1, 1e6 * random());
    Signal syllable(breath.size());
    for (const double hz : {550, 1400, 2500})
      syllable = syllable + at_db(0, resonating(breath, hz + 500 * random(), 200));
    return shaped(syllable, [](double t) { return std::sin(turn / 2 * t / 0.22); });
  });
}

/// The demo's talker at 1.8 times the pitch, and faster.
inline Signal child() {
  const Signal speech = low_passed(low_passed(real_speech(), 3000), 3000);
  Signal quick(speech.size() * 5 / 9);
  for (std::size_t i = 0; i < quick.size(); ++i)
    quick[i] = std::lerp(speech[i * 9 / 5], speech[i * 9 / 5 + 1], static_cast<float>(i * 9 % 5) / 5);
  return quick;
}

/// In a room whose reflections are as loud as the direct sound.
inline Signal reverberant(const Signal& dry, double rt60_s) {
  std::mt19937 engine(3);
  constexpr int reflections = 1200;
  Signal wet(dry.size());
  for (int n = 0; n < reflections; ++n) {
    const std::size_t delay = 80 + engine() % samples_in(rt60_s);
    const auto gain = static_cast<float>((n % 2 - 0.5) * db_to_amplitude(-60.0 * delay / rate / rt60_s));
    for (std::size_t i = delay; i < wet.size(); ++i) wet[i] += gain * dry[i - delay];
  }
  return at_db(power_db(dry), at_db(0, dry) + at_db(0, wet));
}

}  // namespace quell::test::sounds
