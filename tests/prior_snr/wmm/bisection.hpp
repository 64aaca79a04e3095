#pragma once

namespace quell::test {

/// Where `function` falls through 0 between 0 and `high`.
template <class Function>
double root_by_bisection(Function function, long double high) {
  long double low = 0;
  for (int step = 0; step < 80; ++step) {
    const long double middle = (low + high) / 2;
    (function(middle) > 0 ? low : high) = middle;
  }
  return static_cast<double>(low);
}

/// The root in (0, y) of the WMM paper's cubic, with its symbols.
inline double root_of_equation_17(long double y, long double k_1, long double k_2, long double lambda) {
  const auto cubic = [=](long double s) {
    return (k_1 / lambda + k_2) * s * s * s - y * (2 * k_1 / lambda + k_2) * s * s + k_1 * (y * y / lambda - 1) * s +
           y * k_1 / 2;
  };
  return root_by_bisection(cubic, y);
}

}  // namespace quell::test
