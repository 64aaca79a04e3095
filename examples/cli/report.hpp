#pragma once

#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

namespace quell::cli {

enum class ReportFormat { table, csv, json };

/// One that gets six decimals, since the usual two or three would show it as 0.
struct SmallNumber {
  double value;
};

using Cell = std::variant<std::monostate, int, double, SmallNumber, std::string>;
/// By column. A column that it lacks is empty, and a cell with no column is not shown.
using Row = std::map<std::string, Cell>;

inline Cell cell_of(const std::optional<double>& value) { return value ? Cell(*value) : Cell(); }

/// A number with this many decimals, in any locale.
std::string fixed(double value, int decimals);

/// Writes rows as they come, so that a million files need no memory. In a table the columns "file" and "error", whose
/// width is unknown, come last.
class Report {
 public:
  Report(std::ostream& out, ReportFormat format, std::vector<std::string> columns);

  void add(const Row& row);
  /// Throws if anything could not be written.
  void finish();

 private:
  void add_cells(const std::vector<Cell>& row);
  void add_to_table(const std::vector<Cell>& row);
  void add_to_csv(const std::vector<Cell>& row);
  void add_to_json(const std::vector<Cell>& row);
  void check() const;

  std::ostream& out_;
  ReportFormat format_;
  std::vector<std::string> columns_;
  bool empty_ = true;
};

}  // namespace quell::cli
