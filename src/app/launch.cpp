#include "app/launch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <optional>

#include "comm/launch/own_program.hpp"

namespace modqcd::app {
namespace {

struct LaunchedSize {
  const char* variable;
  int ranks;
};

/// What the launcher says that it has started, if there is one.
std::optional<LaunchedSize> launched_size() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(variable)) return LaunchedSize{variable, std::atoi(value)};
  }
  return std::nullopt;
}

/// Under another MPI's launcher, or Slurm's wrong plug-in, every rank believes that it is alone.
void check_launcher() {
  const auto size = launched_size();
  if (!size || size->ranks <= 1 || comm::ranks_in_launch() > 1) return;
  throw InputError(fmt::format(
      "the launcher started {} ranks ({}), but MPI sees only this one. Use the mpirun of the MPI "
      "that modqcd was built with, or srun --mpi=pmix for Open MPI and srun --mpi=pmi2 for MPICH",
      size->ranks, size->variable));
}

/// Whether a launcher started this very process as one of several ranks that it expects in MPI. A
/// command in a rank's script inherits the variables, and must leave MPI to the rank's program.
bool is_one_of_several_ranks() {
  const auto size = launched_size();
  if (!size || size->ranks <= 1) return false;
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) return false;
  std::ifstream parents(fmt::format("/proc/{}/environ", getppid()));
  for (std::string entry; std::getline(parents, entry, '\0');) {
    if (entry.starts_with("PMIX_RANK=") || entry.starts_with("PMI_RANK=")) return false;
  }
  return true;
}

std::string describe(const std::string& subcommand) {
  if (subcommand == "run") return "a job";
  return subcommand == "chroma" ? "a Chroma deck" : "'modqcd " + subcommand + "'";
}

/// Subcommands that work alone may differ, as long as no rank has one that needs all.
void check_same_subcommand(const std::string& own, bool is_parallel,
                           const comm::Communicator& world) {
  if (!world.any(is_parallel)) return;
  const std::string first = world.broadcast_text(own);
  world.agree([&] {
    if (own == first) return;
    throw InputError(fmt::format("ranks 0 and {} mix {} with {}; give each a launch of its own",
                                 world.rank(), describe(first), describe(own)));
  });
}

}  // namespace

ExitStatus launch(const std::string& subcommand, const Action& action) {
  const auto* parallel = std::get_if<ParallelAction>(&action);
  if (parallel != nullptr || is_one_of_several_ranks()) {
    const auto status =
        static_cast<ExitStatus>(comm::run_parallel([&](const comm::Communicator& world) {
          // This also meets refuse_on_all_ranks.
          world.agree([&] {
            if (parallel != nullptr) check_launcher();
          });
          check_same_subcommand(subcommand, parallel != nullptr, world);
          return parallel != nullptr ? (*parallel)(world) : ExitStatus::done;
        }));
    if (parallel != nullptr || status != ExitStatus::done) return status;
  }
  return std::get<SerialAction>(action)();
}

ExitStatus refuse_on_all_ranks(const std::string& message) {
  return static_cast<ExitStatus>(comm::run_parallel([&](const comm::Communicator& world) {
    world.agree([&] { throw InputError(message); });
    return ExitStatus::bad_input;
  }));
}

}  // namespace modqcd::app
