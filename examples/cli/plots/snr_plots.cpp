#include "plots/snr_plots.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace quell::cli {
namespace {

constexpr std::array<std::string_view, 4> line_colours{"#1f5fa8", "#d1601a", "#2a8a4a", "#8a3fa0"};

void draw_speech(Figure& figure, const std::vector<Point>& levels, const WindowEstimate& whole) {
  const std::optional<double> noise_dbfs = whole.estimate.noise_dbfs;
  const double anchor = noise_dbfs.value_or(levels.empty() ? -60 : levels.front().y);
  Axis level_axis{"Level (dBFS)", anchor - 5, anchor + 5};
  for (const Point& level : levels) {
    level_axis.low = std::min(level_axis.low, level.y - 2);
    level_axis.high = std::max(level_axis.high, level.y + 2);
  }
  figure.start_panel("Level of channel 0; speech is shaded", {"Time (s)", 0, whole.end_s}, level_axis);
  for (const SpeechSegment& segment : whole.segments) figure.bar(segment.start_s, segment.end_s, level_axis.high);
  figure.line(levels, line_colours[0]);
  figure.legend("level", line_colours[0]);
  if (!noise_dbfs) return;
  figure.line({{0, *noise_dbfs}, {whole.end_s, *noise_dbfs}}, line_colours[1]);
  figure.legend("noise", line_colours[1]);
}

void draw_mixture(Figure& figure, const std::vector<runtime::LevelCell>& levels) {
  std::map<int, double> shares;  // by whole dB
  double total = 0;
  for (const runtime::LevelCell& cell : levels) total += cell.count;
  for (const runtime::LevelCell& cell : levels) {
    if (cell.count > 0) shares[static_cast<int>(std::floor(cell.level_db))] += 100 * cell.count / total;
  }
  const Axis level_axis{"Level (dBFS)", shares.empty() ? -100.0 : shares.begin()->first - 2.0,
                        shares.empty() ? 0.0 : shares.rbegin()->first + 3.0};

  std::array<std::vector<Point>, 2> curves;
  double highest = 0;
  for (const runtime::LevelCell& cell : levels) {
    if (cell.level_db < level_axis.low || cell.level_db > level_axis.high) continue;
    curves[0].push_back({cell.level_db, 100 * cell.noise_density});
    curves[1].push_back({cell.level_db, 100 * cell.noisy_speech_density});
    highest = std::max({highest, curves[0].back().y, curves[1].back().y});
  }
  for (const auto& [level, share] : shares) highest = std::max(highest, share);

  figure.start_panel("Levels of 4 ms frames in channel 0, and the fitted mixture", level_axis,
                     {"Frames (% per dB)", 0, 1.1 * highest});
  for (const auto& [level, share] : shares) figure.bar(level, level + 1, share);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    figure.line(curves[i], line_colours[i]);
    figure.legend(i == 0 ? "noise" : "noisy speech", line_colours[i]);
  }
}

void draw_timeline(Figure& figure, const std::vector<WindowEstimate>& timeline) {
  Axis snr_axis{"SNR (dB)", 0, 10};
  for (const WindowEstimate& window : timeline) {
    snr_axis.low = std::min(snr_axis.low, window.estimate.snr_db.value_or(5) - 2);
    snr_axis.high = std::max(snr_axis.high, window.estimate.snr_db.value_or(5) + 2);
  }
  figure.start_panel("SNR over time; a gap has no speech", {"Time (s)", 0, timeline.back().end_s}, snr_axis);
  for (int channel = 0; channel <= timeline.back().channel; ++channel) {
    const auto index = static_cast<std::size_t>(channel);
    const std::string_view colour = line_colours[index % line_colours.size()];
    std::vector<Point> steps;
    const auto draw = [&] {
      if (!steps.empty()) figure.line(steps, colour);
      steps.clear();
    };
    for (const WindowEstimate& window : timeline) {
      if (window.channel != channel) continue;
      if (const auto snr_db = window.estimate.snr_db) {
        steps.insert(steps.end(), {{window.start_s, *snr_db}, {window.end_s, *snr_db}});
      } else {
        draw();
      }
    }
    draw();
    if (index < line_colours.size()) figure.legend("channel " + std::to_string(channel), colour);
  }
}

}  // namespace

std::string speech_plot(const std::string& title, const std::vector<Point>& levels, const WindowEstimate& whole,
                        const std::vector<WindowEstimate>& timeline) {
  Figure figure(title, 2);
  draw_speech(figure, levels, whole);
  draw_timeline(figure, timeline);
  return figure.svg();
}

std::string mixture_plot(const std::string& title, const std::vector<runtime::LevelCell>& levels,
                         const std::vector<WindowEstimate>& timeline) {
  Figure figure(title, 2);
  draw_mixture(figure, levels);
  draw_timeline(figure, timeline);
  return figure.svg();
}

void SnrDistribution::add(const SnrEstimate& estimate) {
  ++(estimate.snr_db ? measured_ : without_snr_);
  if (estimate.snr_db) counts_by_db_[static_cast<int>(std::floor(*estimate.snr_db))] += 1;
}

std::string SnrDistribution::svg() const {
  Axis snr_axis{"SNR (dB)", 0, 30};
  double highest = 5;
  for (const auto& [snr_db, count] : counts_by_db_) {
    snr_axis.low = std::min<double>(snr_axis.low, snr_db - 1);
    snr_axis.high = std::max<double>(snr_axis.high, snr_db + 2);
    highest = std::max(highest, count);
  }
  Figure figure("Distribution of SNR", 1);
  figure.start_panel(std::to_string(measured_) + " measurements; " + std::to_string(without_snr_) + " more have no SNR",
                     snr_axis, {"Count per dB", 0, 1.1 * highest});
  for (const auto& [snr_db, count] : counts_by_db_) figure.bar(snr_db + 0.05, snr_db + 0.95, count);
  return figure.svg();
}

}  // namespace quell::cli
