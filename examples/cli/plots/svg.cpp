#include "plots/svg.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "failure.hpp"
#include "report.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace quell::cli {
namespace {

constexpr double page_width = 900;
constexpr double panel_left = 70;
constexpr double panel_width = 740;
constexpr double panel_height = 200;
constexpr double panel_pitch = 280;
constexpr double title_height = 60;

std::string xml_text(std::string_view text) {
  // A round trip through the JSON library replaces bytes that are not UTF-8, which XML forbids.
  const std::string valid = nlohmann::json::parse(
      nlohmann::json(printable(std::string(text))).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  std::string escaped;
  for (const char c : valid) escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return escaped;
}

std::string attribute(const std::string& name, double value) { return " " + name + "=\"" + fixed(value, 1) + '"'; }

std::string box(double x, double y, double width, double height) {
  return attribute("x", x) + attribute("y", y) + attribute("width", width) + attribute("height", height);
}

/// Round values, about `wanted` of them, with their labels.
std::vector<std::pair<double, std::string>> ticks(const Axis& axis, double wanted) {
  const double rough = (axis.high - axis.low) / wanted;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1);
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  std::vector<std::pair<double, std::string>> found;
  for (auto i = std::lround(std::ceil(axis.low / step)); static_cast<double>(i) * step <= axis.high + 1e-9 * step;
       ++i) {
    found.emplace_back(static_cast<double>(i) * step, fixed(static_cast<double>(i) * step, decimals));
  }
  return found;
}

std::string png_in_base64(const std::vector<unsigned char>& rgb, int width) {
  std::string png;
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), static_cast<std::size_t>(count));
  };
  stbi_write_png_to_func(append, &png, width, static_cast<int>(rgb.size()) / 3 / width, 3, rgb.data(), 3 * width);
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  return std::string(Base64(png.cbegin()), Base64(png.cend())) + std::string((3 - png.size() % 3) % 3, '=');
}

}  // namespace

Figure::Figure(std::string_view title, int panels) {
  const double height = title_height + panels * panel_pitch - 25;
  body_ = R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12")" +
          attribute("width", page_width) + attribute("height", height) + " viewBox=\"0 0 " + fixed(page_width, 0) +
          ' ' + fixed(height, 0) + "\">\n";
  body_ += "<rect" + box(0, 0, page_width, height) + " fill=\"white\"/>\n";
  text({panel_left, 24}, "start", title, R"( font-size="16" font-weight="bold")");
}

double Figure::to_x(double value) const { return panel_left + panel_width * (value - x_.low) / (x_.high - x_.low); }
double Figure::to_y(double value) const { return top_ + panel_height * (y_.high - value) / (y_.high - y_.low); }

void Figure::start_panel(std::string_view title, Axis x, Axis y) {
  top_ = title_height + panels_started_++ * panel_pitch;
  legends_ = 0;
  x_ = std::move(x);
  y_ = std::move(y);
  for (Axis* const axis : {&x_, &y_}) {
    if (!(axis->high > axis->low)) axis->high = axis->low + 1;
  }
  text({panel_left, top_ - 8}, "start", title, R"( font-size="14")");
  draw_axes();
}

void Figure::draw_axes() {
  const double bottom = top_ + panel_height;
  for (const auto& [value, label] : ticks(x_, 10)) {
    body_ += "<rect" + box(to_x(value) - 0.5, top_, 1, panel_height + 4) + " fill=\"#ddd\"/>\n";
    text({to_x(value), bottom + 17}, "middle", label);
  }
  for (const auto& [value, label] : ticks(y_, 5)) {
    body_ += "<rect" + box(panel_left - 4, to_y(value) - 0.5, panel_width + 4, 1) + " fill=\"#ddd\"/>\n";
    text({panel_left - 7, to_y(value) + 4}, "end", label);
  }
  body_ += "<rect" + box(panel_left, top_, panel_width, panel_height) + " fill=\"none\" stroke=\"#555\"/>\n";
  text({panel_left + panel_width / 2, bottom + 36}, "middle", x_.label);
  text({-(top_ + panel_height / 2), 20}, "middle", y_.label, " transform=\"rotate(-90)\"");
}

void Figure::bar(double from_x, double to_x, double height) {
  const double left = this->to_x(from_x);
  body_ +=
      "<rect" + box(left, to_y(height), this->to_x(to_x) - left, to_y(y_.low) - to_y(height)) + " fill=\"#a9bfd6\"/>\n";
}

void Figure::line(const std::vector<Point>& points, std::string_view colour) {
  body_ += R"(<polyline fill="none" stroke-width="2" stroke=")" + std::string(colour) + "\" points=\"";
  for (const Point& point : points) body_ += fixed(to_x(point.x), 1) + ',' + fixed(to_y(point.y), 1) + ' ';
  body_ += "\"/>\n";
}

void Figure::legend(std::string_view name, std::string_view colour) {
  text({panel_left + panel_width + 8, top_ + 14 + 16 * legends_++}, "start", name,
       " fill=\"" + std::string(colour) + '"');
}

void Figure::image(const std::vector<unsigned char>& rgb, int width) {
  draw_pixels(rgb, width, panel_left, panel_width);
}

void Figure::colour_bar(const std::vector<unsigned char>& rgb, const Axis& values) {
  const double left = panel_left + panel_width + 10;
  draw_pixels(rgb, 1, left, 12);
  for (const auto& [value, label] : ticks(values, 5)) {
    text({left + 16, top_ + 4 + panel_height * (values.high - value) / (values.high - values.low)}, "start", label);
  }
  text({-(top_ + panel_height / 2), left + 64}, "middle", values.label, " transform=\"rotate(-90)\"");
}

void Figure::draw_pixels(const std::vector<unsigned char>& rgb, int width, double left, double shown_width) {
  if (rgb.empty()) return;
  body_ += "<image" + box(left, top_, shown_width, panel_height) +
           R"( preserveAspectRatio="none" href="data:image/png;base64,)" + png_in_base64(rgb, width) + "\"/>\n";
}

void Figure::text(Point at, std::string_view anchor, std::string_view content, std::string_view more_attributes) {
  body_ += "<text" + attribute("x", at.x) + attribute("y", at.y) + " text-anchor=\"" + std::string(anchor) + '"' +
           std::string(more_attributes) + '>' + xml_text(content) + "</text>\n";
}

}  // namespace quell::cli
