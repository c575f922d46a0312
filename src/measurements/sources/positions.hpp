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
  /// From the `positions` of a source's table.
  static Positions of_points(const Parameter& table, const TaskSetup& setup);
  /// From its `times`. The spatial coordinates are zero.
  static Positions of_slices(const Parameter& table, const TaskSetup& setup);

  [[nodiscard]] int count() const { return count_; }
  /// A configuration that the job does not have gets what a file lists for one that it has.
  [[nodiscard]] Coordinate at(const Configuration& configuration, int index) const;
  /// What Task::identity must say of a step's position.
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
