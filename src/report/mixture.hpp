#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/dataset.hpp"

namespace modqcd::report {

/// No job mixes physics in a directory, but result files can be copied there. This notices when
/// they mean different things by one measurement's name.
class MixtureCheck {
 public:
  void add(const std::string& configuration, const Datasets& results);

  /// One for each such measurement.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Measurement {
    std::string first_configuration;
    std::string physics;     ///< its fingerprint there
    std::string stranger{};  ///< the first configuration that has another
  };

  std::map<std::string, Measurement> measurements_;
};

}  // namespace modqcd::report
