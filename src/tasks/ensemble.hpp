#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

struct Configuration {
  std::string name;                    ///< its result file is <directory>/<name>.h5
  std::filesystem::path gauge_file{};  ///< empty for the unit field
  /// Random sources are seeded with this: "<chain>/<trajectory>", or else the file's name.
  std::string random_key = name;
  int chain = 0;       ///< which chain makes it, if the job has an [hmc] table
  int trajectory = 0;  ///< counted from 1; it is 0 if the job has no [hmc] table
};

/// The gauge configurations of a job, in the order of work.
struct Ensemble {
  Coordinate lattice{};
  std::vector<Configuration> configurations;
  int chains = 0;  ///< how many the job runs; their configurations take turns in the list
};

}  // namespace modqcd
