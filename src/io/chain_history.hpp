#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/dataset.hpp"

namespace modqcd::io {

/// What a Markov chain did, by trajectory: the file hmc.h5 beside its configurations.
struct ChainHistory {
  /// The terms of an action with sea quarks, and the integrator, as they are after tuning.
  struct Terms {
    std::vector<std::string> names{};
    std::vector<std::int64_t> flavours{};
    std::vector<double> masses{};  ///< [term][lighter, heavier]
    std::vector<std::int64_t> levels{};
    std::vector<std::int64_t> steps{};  ///< by level
  };

  /// A step's results must be finite, so they have this number as the ΔH of a trajectory that
  /// failed. insert() turns it into infinity.
  static constexpr double infinity_in_transit = std::numeric_limits<double>::max();
  static constexpr double unchecked = -1;

  std::string identity{};  ///< all that decides its configurations, a line for each key
  std::vector<double> plaquette{};
  std::vector<double> delta_h{};
  std::vector<std::int64_t> accepted{};
  /// The links_checksum of each stored configuration. It is 0 elsewhere, and in version 1.
  std::vector<std::int64_t> links{};

  /// A quenched chain has none of these. The rows are [trajectory][term].
  Terms terms{};
  std::vector<double> force{};
  std::vector<double> largest_force{};
  std::vector<std::int64_t> iterations{};
  std::vector<double> seconds{};

  /// By how much a trajectory that was run backwards missed its start, or `unchecked`. They are
  /// empty if no check was ever asked for.
  std::vector<double> reversal_delta_h{};
  std::vector<double> reversal_links{};

  [[nodiscard]] int trajectories() const { return static_cast<int>(plaquette.size()); }

  /// Puts the rows of `part` after the first `before`, in place of any that were there.
  void insert(int before, const ChainHistory& part);

  [[nodiscard]] Datasets datasets() const;
  /// Gives nothing if the datasets are not those of a history.
  static std::optional<ChainHistory> from(const Datasets& datasets);

  static std::filesystem::path path_in(const std::filesystem::path& folder) {
    return folder / "hmc.h5";
  }
  /// Nothing if the folder has none. A damaged or foreign file is an InputError.
  static std::optional<ChainHistory> read(const std::filesystem::path& folder);
};

/// The folders of the chains that earlier runs began in a job's directory.
std::vector<std::filesystem::path> begun_chains(const std::filesystem::path& directory);

/// "chain2": the folder of one of several chains.
std::string chain_name(int chain);

}  // namespace modqcd::io
