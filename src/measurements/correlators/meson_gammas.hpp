#pragma once

#include <string>
#include <vector>

#include "base/dataset.hpp"
#include "base/parameter.hpp"
#include "kernels/contractions/meson.hpp"

namespace modqcd {

/// A table's `gammas`: a list of [sink, source], "diagonal" or "all". By default the pion's.
struct MesonGammas {
  explicit MesonGammas(const Parameter& table);

  [[nodiscard]] Dataset labels() const { return {{pairs.size(), 2}, names}; }

  std::vector<std::string> names;  ///< sink and source of each pair in turn
  std::vector<GammaPair> pairs;
};

}  // namespace modqcd
