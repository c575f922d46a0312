#include "base/flow_scales.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace modqcd {
namespace {

constexpr double reference_value = 0.3;

std::vector<double> times_t_squared(std::span<const double> energies, double step) {
  std::vector<double> values;
  for (const double energy : energies) {
    const double time = step * static_cast<double>(values.size());
    values.push_back(time * time * energy);
  }
  return values;
}

/// The fractional index at which straight lines through the values first rise to the reference.
std::optional<double> first_crossing(const std::vector<double>& values) {
  const auto before = std::ranges::adjacent_find(values, [](double earlier, double later) {
    return earlier < reference_value && later >= reference_value;
  });
  if (before == values.end()) return {};
  return static_cast<double>(before - values.begin()) +
         (reference_value - before[0]) / (before[1] - before[0]);
}

}  // namespace

std::optional<double> flow_scale_t0(std::span<const double> energies, double step) {
  const auto index = first_crossing(times_t_squared(energies, step));
  if (!index) return {};
  return *index * step;
}

std::optional<double> flow_scale_w0(std::span<const double> energies, double step) {
  const std::vector<double> values = times_t_squared(energies, step);
  std::vector<double> slopes;  // halfway between two steps
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    slopes.push_back((static_cast<double>(i) + 0.5) * (values[i + 1] - values[i]));
  }
  const auto index = first_crossing(slopes);
  if (!index) return {};
  return std::sqrt((*index + 0.5) * step);
}

}  // namespace modqcd
