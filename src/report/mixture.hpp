#pragma once

#include <map>
#include <string>
#include <vector>

#include "campaign/stored_steps.hpp"

namespace modqcd::report {

/// A job never mixes different physics in a directory, but a user may copy result files there. This
/// class notices if files differ in their lattice, in the parameters of a measurement, or in the
/// order of its momenta.
class MixtureCheck {
 public:
  void add(const std::string& configuration, StoredSteps stored);
  void add_momenta(const std::string& configuration, const Datasets& results);

  /// Gives a warning if the lattices differ, and one for each measurement that differs.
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
