#pragma once

#include <optional>
#include <string>

#include "base/dataset.hpp"

namespace modqcd {

/// The first value or attribute that is not a finite number: "NaN in /pion/correlator".
std::optional<std::string> find_non_finite(const Datasets& datasets);
std::optional<std::string> find_non_finite(const std::string& path, const Dataset& dataset);

/// "NaN" or "an infinity", for a number that is not finite.
const char* non_finite_name(double number);

}  // namespace modqcd
