#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fields/field.hpp"
#include "io/result_directory.hpp"
#include "tasks/ensemble.hpp"

namespace modqcd {

/// Saves the links of a chain that has stored no configuration yet. The file lies among the pieces
/// of the chain's first configuration, and is removed with them. Calls are collective.
class ThermalisationFile {
 public:
  struct State {
    int trajectories;
    GaugeField links;
    std::vector<double> tuning{};  ///< what hmc::Tuner has learnt, if the chain has a sea
  };

  /// `identity` is all that decides the links.
  ThermalisationFile(const io::ResultDirectory& directory, const Configuration& first,
                     const std::string& identity);

  /// Nothing if there is no file, or only a damaged one or one of another identity.
  [[nodiscard]] std::optional<State> load(const Lattice& lattice) const;
  void store(const State& state) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path scratch_;
  std::string identity_xml_;
};

}  // namespace modqcd
