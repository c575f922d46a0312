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
  int chain = 0;       ///< if the job generates it
  int trajectory = 0;  ///< from 1 if the job generates it, and else 0
};

/// The gauge configurations of a job, in the order of work.
struct Ensemble {
  Coordinate lattice{};
  std::vector<Configuration> configurations;
  int chains = 0;  ///< that the job runs; their configurations take turns in the list
};

}  // namespace modqcd
