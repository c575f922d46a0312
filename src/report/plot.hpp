#pragma once

#include <string>
#include <vector>

#include "report/jackknife.hpp"
#include "report/page.hpp"

namespace modqcd::report {

/// Points at x = 0, 1, 2, ... One whose value is NaN is left out; an error of NaN has no bar.
struct Curve {
  std::string label;
  std::vector<Estimate> points;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::vector<Curve> curves{};
  bool is_logarithmic = false;       ///< in y
  std::vector<std::string> names{};  ///< of the points, in the table of numbers; by default, x
};

Figure draw(const Plot& plot);

/// A few round numbers from `low` to `high`, at least `least_step` apart.
std::vector<double> round_ticks(double low, double high, double least_step = 0);

}  // namespace modqcd::report
