#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/dataset.hpp"
#include "kernels/momentum_projection.hpp"
#include "tasks/parameter.hpp"

/// What the tasks that make correlators have in common.
namespace modqcd {

/// The table's `momenta`; by default zero alone.
std::vector<Momentum> read_momenta(const Parameter& table);

Dataset momentum_labels(const std::vector<Momentum>& momenta);

/// States the conventions. `boundary_sign` is the factor on entries that lie past the last slice.
std::map<std::string, Dataset::Attribute> correlator_attributes(int boundary_sign = 1);

}  // namespace modqcd
