#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "app/planning/machine.hpp"

namespace modqcd::app {

/// A launch, and how it would go.
struct Outlook {
  Machine machine;
  Prediction prediction;
};

/// Nothing if the job cannot run on these components.
using Predictor = std::function<std::optional<Outlook>(const std::vector<Component>&)>;

/// A better use of the same solver nodes, if there is one: other sizes of groups, and more or fewer
/// nodes for the groups that do not solve. It changes one thing at a time for as long as that pays.
std::optional<Outlook> recommend(const Outlook& given, const Coordinate& lattice,
                                 const Predictor& predictor);

}  // namespace modqcd::app
