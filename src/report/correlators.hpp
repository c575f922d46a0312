#pragma once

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

/// "p = (1, 0, 0)", from the measurement's list of momenta.
std::string momentum_label(const Datasets& results, const std::string& measurement,
                           std::size_t momentum);

}  // namespace modqcd::report
