// Fails in the way that its argument names, on four ranks in two groups.

#include <chrono>
#include <csignal>
#include <new>
#include <string>
#include <thread>

#include "comm/launch/own_program.hpp"
#include "comm/streams/streams.hpp"

namespace modqcd::comm {
namespace {

void fail_in_mid_stream(const Groups& groups) {
  Streams streams(groups);
  if (groups.own_index() == 1) {
    if (streams.wait_for_offer()) throw InputError("damaged file");
    return;
  }
  const Decomposition layout{{8, 8, 8, 8}, {1, 1, 1, 2}};
  const RecordType type = RecordType::propagator();
  while (true) {
    SiteRecords records(layout.box(groups.communicator().rank()), type.bytes());
    streams.send({1}, {"never received", type}, layout, share(std::move(records)));
  }
}

ExitStatus run(const std::string& scenario, const Communicator& world) {
  world.agree([&] {
    if (scenario == "at_start" && world.rank() >= 2) {
      throw InputError("bad flag on rank " + std::to_string(world.rank()));
    }
  });
  const Groups groups(world, world.rank() % 2);
  if (scenario == "one_group_in_mid_stream") fail_in_mid_stream(groups);
  if (scenario == "after_others_finish" && world.rank() == 3) {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    throw Error("the disk is full");
  }
  if (scenario == "while_leader_computes") {
    if (world.rank() == 3) throw std::bad_alloc();
    std::this_thread::sleep_for(std::chrono::hours(1));
  }
  if (scenario == "terminated_while_leaving") throw InputError("wrong job");
  return ExitStatus::done;
}

}  // namespace
}  // namespace modqcd::comm

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  const int status = modqcd::comm::run_parallel(
      [&](const modqcd::comm::Communicator& world) { return modqcd::comm::run(scenario, world); });
  if (scenario == "terminated_while_leaving") std::raise(SIGTERM);
  return status;
}
