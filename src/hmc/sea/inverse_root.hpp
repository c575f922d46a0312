#pragma once

#include <vector>

namespace modqcd::hmc {

/// weight / (x + shift)
struct Pole {
  double weight;
  double shift;
};

/// The fewest poles whose sum is 1/√x to a relative error of `tolerance`, for 0 < low ≤ x ≤ high.
/// Their shifts are positive and rise.
std::vector<Pole> inverse_root(double low, double high, double tolerance);

}  // namespace modqcd::hmc
