#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/dataset.hpp"
#include "report/jackknife.hpp"

/// Reads datasets whose first axis is the source and whose last is time. A *channel* counts through
/// the axes between, if there are any: for a meson, it is gamma pair × momenta + momentum.
namespace modqcd::report {

enum class Part { real, imaginary };

/// 0 for a dataset that is no correlator.
std::size_t channel_count(const Dataset& correlator);

/// A row for each source; none if there is no such channel.
std::vector<Slices> rows_of(const Dataset& correlator, std::size_t channel = 0,
                            Part part = Part::real);

/// The m for which C is a sum of exp(-m t) and exp(m t) on slices t - 1, t and t + 1.
Slices cosh_mass(const Slices& c);

inline constexpr const char* time_label = "time from the source";

/// Nothing if the dataset lacks it, or has it with another type.
template <class T>
std::optional<T> attribute_of(const Dataset& dataset, const std::string& name) {
  const auto found = dataset.attributes.find(name);
  if (found == dataset.attributes.end() || !std::holds_alternative<T>(found->second)) return {};
  return std::get<T>(found->second);
}

/// "p = (1, 0, 0)", from the measurement's list of momenta.
std::string momentum_label(const Datasets& results, const std::string& measurement,
                           std::size_t momentum);

}  // namespace modqcd::report
