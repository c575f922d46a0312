#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/dataset.hpp"

namespace modqcd::report {

/// A job cannot change a result file's physics, but two jobs can fill one directory with different
/// configurations. This notices when they meant different things by one measurement's name.
class MixtureCheck {
 public:
  void add(const std::string& configuration, const Datasets& results);

  /// One for each such measurement.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Measurement {
    std::string first_configuration;
    std::set<std::string> fingerprints;  ///< of its steps there
    std::string stranger{};              ///< the first configuration that shares none of them
  };

  std::map<std::string, Measurement> measurements_;
};

}  // namespace modqcd::report
