#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quell::cli {

struct Axis {
  std::string label;
  double low;
  double high;
};

struct Point {
  double x;
  double y;
};

/// One self-contained SVG: a title, and panels one below the other. Drawing goes into the newest panel, in its units.
class Figure {
 public:
  Figure(std::string_view title, int panels);

  void start_panel(std::string_view title, Axis x, Axis y);
  void bar(double from_x, double to_x, double height);
  void line(const std::vector<Point>& points, std::string_view colour);
  void legend(std::string_view name, std::string_view colour);
  /// Fills the panel with rows of RGB pixels, top row first.
  void image(const std::vector<unsigned char>& rgb, int width);
  /// A key to the right of the panel. `rgb` holds the colours from the high end down.
  void colour_bar(const std::vector<unsigned char>& rgb, const Axis& values);

  std::string svg() const { return body_ + "</svg>\n"; }

 private:
  double to_x(double value) const;
  double to_y(double value) const;
  void draw_axes();
  void draw_pixels(const std::vector<unsigned char>& rgb, int width, double left, double shown_width);
  void text(Point at, std::string_view anchor, std::string_view content, std::string_view more_attributes = {});

  std::string body_;
  double top_ = 0;
  int panels_started_ = 0;
  int legends_ = 0;
  Axis x_{};
  Axis y_{};
};

}  // namespace quell::cli
