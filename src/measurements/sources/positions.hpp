#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measurements/sources/source.hpp"

namespace modqcd {

/// Where a source's steps lie: a list, `{ grid = ..., seed = ... }`, `{ random = N, seed = S }`,
/// `{ file = ... }` or the name of an earlier source.
class Positions {
 public:
  /// Reads the `positions` of a source's table.
  static Positions of_points(const Parameter& table, const TaskSetup& setup);
  /// Reads the `times` of a source's table. The spatial coordinates are zero.
  static Positions of_slices(const Parameter& table, const TaskSetup& setup);

  [[nodiscard]] int count() const { return count_; }
  /// With positions from a file, a configuration outside the job gets those of one within it.
  [[nodiscard]] Coordinate at(const Configuration& configuration, int index) const;
  /// Describes a step's position. A source's Task::identity must include this text.
  [[nodiscard]] std::string identity(int index) const;

 private:
  Positions(const Parameter& table, const TaskSetup& setup, bool is_time_only);

  [[nodiscard]] Coordinate read_coordinate(const Parameter& value, int in_space) const;
  void read_list(const Parameter& list);
  void read_grid(const Parameter& counts);

  std::string source_name_;
  bool is_time_only_;
  Coordinate range_;
  int count_ = 0;
  std::vector<Coordinate> fixed_;  ///< with a seed, all move by one random shift
  std::map<std::string, std::vector<Coordinate>> from_files_;  ///< by configuration
  std::optional<int> seed_;
  const SourceTask* model_ = nullptr;
};

}  // namespace modqcd
