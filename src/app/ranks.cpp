#include "app/ranks.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "comm/runtime.hpp"

namespace modqcd::app {

ExitStatus run_on_all_ranks(
    const std::function<ExitStatus(const comm::Communicator& world)>& program) {
  return static_cast<ExitStatus>(comm::run_parallel([&](const comm::Communicator& world) {
    world.agree([] {});  // meets refuse_on_all_ranks
    return program(world);
  }));
}

ExitStatus refuse_on_all_ranks(const std::string& message) {
  return static_cast<ExitStatus>(comm::run_parallel([&](const comm::Communicator& world) {
    world.agree([&] { throw InputError(message); });
    return ExitStatus::bad_input;
  }));
}

RuntimeSettings share_of_node(const comm::Communicator& world) {
  const comm::Communicator node = comm::ranks_on_this_node(world);
  RuntimeSettings settings;

  const auto kinds = node.all_gather_text(back_end().is_gpu ? "gpu" : "cpu");
  settings.device_slot =
      static_cast<int>(std::count(kinds.begin(), kinds.begin() + node.rank(), "gpu"));

  // Ranks that the launcher left on the same cores would otherwise each take them all.
  cpu_set_t cores{};
  const bool knows_cores = sched_getaffinity(0, sizeof(cores), &cores) == 0;
  const std::string mask(reinterpret_cast<const char*>(&cores), sizeof(cores));
  const auto masks = node.all_gather_text(mask);
  const auto sharers = static_cast<int>(std::count(masks.begin(), masks.end(), mask));
  if (knows_cores && sharers > 1 && std::getenv("OMP_NUM_THREADS") == nullptr) {
    settings.threads = std::max(1, CPU_COUNT(&cores) / sharers);
  }
  return settings;
}

}  // namespace modqcd::app
