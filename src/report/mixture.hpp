#pragma once

#include <map>
#include <string>
#include <vector>

#include "campaign/stored_steps.hpp"

namespace modqcd::report {

/// No job mixes physics in a directory, but result files can be copied there. This notices when
/// they have different lattices, or mean different things by one measurement's name or by one row
/// of its momenta.
class MixtureCheck {
 public:
  void add(const std::string& configuration, StoredSteps stored);
  void add_momenta(const std::string& configuration, const Datasets& results);

  /// One for the lattice, and one for each such measurement.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct File {
    std::string configuration;
    StoredSteps stored;  ///< without its steps
  };

  struct Momenta {
    std::string configuration;
    Dataset::Values values;
  };

  std::map<std::string, Momenta> longest_momenta_;       ///< by path
  std::map<std::string, std::string> momenta_warnings_;  ///< by measurement
  /// Only a file that says something new is kept.
  std::vector<File> files_;
  StoredSteps::Texts former_physics_;
};

}  // namespace modqcd::report
