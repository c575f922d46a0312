#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schedule/job.hpp"

namespace modqcd::app {

/// One part of a heterogeneous job: nodes of one partition, whose ranks have one colour.
struct Component {
  std::string partition;
  int nodes = 1;
  int ranks_per_node = 1;
  std::optional<int> cpus_per_rank{};  ///< without it, the ranks share whole nodes
  int gpus_per_node = 0;
  std::optional<int> group_size{};
  std::optional<Coordinate> grid{};
  std::optional<double> node_bytes{};
  std::optional<double> gpu_bytes{};

  std::string program{};             ///< empty for the one that is running
  std::string wrapper{};             ///< shell text in front of the program, such as "xenv -L CUDA"
  std::vector<std::string> setup{};  ///< shell commands, such as "module load CUDA"
  std::vector<std::string> options{};  ///< more of sbatch's

  // What cast_components decides.
  int colour = 0;
  Roles roles{};

  [[nodiscard]] int ranks() const { return nodes * ranks_per_node; }
  [[nodiscard]] int group_ranks() const { return group_size.value_or(ranks()); }
  [[nodiscard]] int groups() const { return ranks() / group_ranks(); }
};

/// From the words after --partition: NAME NODES [KEY=VALUE]...
Component parse_component(const std::vector<std::string>& words);

/// Gives the components the job's colours: those that do I/O first, then those that contract, then
/// those that solve, with components that have GPUs last in line. Refuses what 'run' would refuse.
void cast_components(std::vector<Component>& components, const Job& job);

/// "booster, -modcolor 1 (solve): 4 groups of 8 ranks".
std::string describe(const Component& component);

}  // namespace modqcd::app
