#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schedule/job.hpp"

namespace modqcd::app {

/// Who binds the ranks to cores.
enum class Binding {
  automatic,  ///< Slurm if it has been told the CPUs of a rank, and else the program
  by_slurm,
  none
};

/// One part of a heterogeneous job: nodes of one partition, whose ranks have one colour.
struct Component {
  std::string partition;  ///< the name after --partition
  int nodes = 1;
  int ranks_per_node = 1;
  std::optional<int> cpus_per_rank{};  ///< without it, the ranks share whole nodes
  std::optional<int> cpus_per_node{};
  int gpus_per_node = 0;
  std::optional<int> group_size{};
  std::optional<Coordinate> grid{};
  std::optional<double> node_bytes{};
  std::optional<double> gpu_bytes{};

  std::string slurm_partition{};  ///< empty where a constraint alone picks the nodes
  std::string constraint{};
  std::string longest_time{};          ///< of an allocation, as H:MM:SS; empty if it is not known
  std::vector<std::string> options{};  ///< more of sbatch's
  std::vector<std::string> srun_options{};
  Binding binding = Binding::automatic;

  std::string program{};  ///< empty for the one that is running
  std::string wrapper{};  ///< shell text in front of the program, such as "xenv -L CUDA"
  std::vector<std::string> modules{};
  std::map<std::string, std::string> environment{};
  std::vector<std::string> setup{};  ///< shell commands that come after those two

  // cast_components sets the members from here on.
  int colour = 0;
  Roles roles{};

  [[nodiscard]] int ranks() const { return nodes * ranks_per_node; }
  [[nodiscard]] int group_ranks() const { return group_size.value_or(ranks()); }
  [[nodiscard]] int groups() const { return ranks() / group_ranks(); }
};

/// Runs `work`. If that throws an InputError, the message gets the component's name.
void about(const Component& component, const std::function<void()>& work);

/// Gives the components the job's colours: those that do I/O first, then those that contract, then
/// those that solve, with components that have GPUs last in line. Refuses what 'run' would refuse.
void cast_components(std::vector<Component>& components, const Job& job);

/// "booster, -modcolor 1 (solve): 4 groups of 8 ranks".
std::string describe(const Component& component);

}  // namespace modqcd::app
