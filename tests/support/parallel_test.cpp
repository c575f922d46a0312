#include "support/parallel_test.hpp"

#include <gtest/gtest.h>

#include <iostream>

#include "comm/launch/own_program.hpp"

namespace modqcd::test {
namespace {

const comm::Communicator* running_world = nullptr;

class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "rank " << world().rank() << ": " << result;
  }
};

}  // namespace

const comm::Communicator& world() {
  return *running_world;
}

int run_parallel_tests(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return comm::run_parallel([](const comm::Communicator& ranks) {
    running_world = &ranks;
    if (!ranks.is_leader()) {
      testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
      delete listeners.Release(listeners.default_result_printer());
      listeners.Append(new FailurePrinter);
    }
    return ranks.any(RUN_ALL_TESTS() != 0) ? ExitStatus::failed : ExitStatus::done;
  });
}

}  // namespace modqcd::test
