#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

struct Configuration {
  std::string name;                    ///< its result file is <directory>/<name>.h5
  std::filesystem::path gauge_file{};  ///< empty for the unit field
  /// What random sources depend on: "<chain>/<trajectory>", or else the file's name.
  std::string random_key = name;
};

/// The gauge configurations of a job, in the order of work.
struct Ensemble {
  Coordinate lattice{};
  std::vector<Configuration> configurations;
};

}  // namespace modqcd
