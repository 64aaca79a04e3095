#include "report.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "failure.hpp"

namespace quell::cli {
namespace {

std::string text_of(const Cell& cell, int decimals) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* number = std::get_if<double>(&cell)) return fixed(*number, decimals);
  if (const auto* number = std::get_if<SmallNumber>(&cell)) return fixed(number->value, 6);
  if (const auto* count = std::get_if<int>(&cell)) return std::to_string(*count);
  return {};
}

std::string csv_text(std::string text) {
  // A spreadsheet would run these as formulas.
  if (text.size() > 1 && text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

}  // namespace

std::string fixed(double value, int decimals) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr};
}

Report::Report(std::ostream& out, ReportFormat format, std::vector<std::string> columns)
    : out_(out), format_(format), columns_(std::move(columns)) {
  if (format_ == ReportFormat::json) {
    out_ << '[';
  } else {
    add_cells({columns_.begin(), columns_.end()});
  }
}

void Report::add(const Row& row) {
  std::vector<Cell> cells;
  cells.reserve(columns_.size());
  for (const std::string& column : columns_) cells.push_back(row.contains(column) ? row.at(column) : Cell());
  add_cells(cells);
}

void Report::add_cells(const std::vector<Cell>& row) {
  if (format_ == ReportFormat::table) add_to_table(row);
  if (format_ == ReportFormat::csv) add_to_csv(row);
  if (format_ == ReportFormat::json) add_to_json(row);
  empty_ = false;
  check();
}

void Report::add_to_table(const std::vector<Cell>& row) {
  std::string tail;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string text = printable(text_of(row[i], 2));
    if (columns_[i] == "file") {
      tail = text;
    } else if (columns_[i] == "error") {
      if (!empty_ && !text.empty()) tail += ": " + text;
    } else {
      const std::size_t width = columns_[i] == "status" ? std::string("unreadable").size() : columns_[i].size();
      out_ << std::setw(static_cast<int>(width)) << (text.empty() ? "-" : text) << "  ";
    }
  }
  out_ << tail << '\n';
}

void Report::add_to_csv(const std::vector<Cell>& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string text = text_of(row[i], 3);
    out_ << (i > 0 ? "," : "") << (std::holds_alternative<std::string>(row[i]) ? csv_text(text) : text);
  }
  out_ << '\n';
}

void Report::add_to_json(const std::vector<Cell>& row) {
  nlohmann::ordered_json object;
  for (std::size_t i = 0; i < row.size(); ++i) {
    auto& value = object[columns_[i]];
    if (const auto* text = std::get_if<std::string>(&row[i])) value = *text;
    if (const auto* number = std::get_if<double>(&row[i])) value = std::round(*number * 1000) / 1000;
    if (const auto* number = std::get_if<SmallNumber>(&row[i])) value = std::round(number->value * 1e6) / 1e6;
    if (const auto* count = std::get_if<int>(&row[i])) value = *count;
  }
  out_ << (empty_ ? "\n  " : ",\n  ") << object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void Report::finish() {
  if (format_ == ReportFormat::json) out_ << "\n]\n";
  out_.flush();
  check();
}

void Report::check() const {
  if (!out_) throw system_error("standard output");
}

}  // namespace quell::cli
