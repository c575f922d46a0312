#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "comm/communicator.hpp"
#include "comm/failure.hpp"
#include "comm/message_queues.hpp"

namespace modqcd::comm {

/// Ends the job, well or badly. A rank that fails tells rank 0, where a thread listens whatever the
/// main thread is doing. That thread prints the first failure only, and aborts the job unless all
/// other ranks arrive at their own end shortly after.
class Shutdown {
 public:
  /// Collective.
  explicit Shutdown(const Communicator& world);
  Shutdown(const Shutdown&) = delete;
  Shutdown& operator=(const Shutdown&) = delete;
  ~Shutdown();

  /// Waits for all ranks and ends MPI. Returns `status`, or that of another rank's failure.
  ExitStatus finish(ExitStatus status);

  /// Ends MPI and returns the status of the job's first failure, or aborts the job.
  ExitStatus fail(const Failure& failure);

  /// Aborts the job. Any thread may call it.
  [[noreturn]] void abort(const Failure& failure) const;

 private:
  void listen();
  void stop_listening();
  void take_reports();
  ExitStatus end_together(ExitStatus status, bool failed_here);

  Communicator world_;
  SendQueue own_report_;
  ReceiveQueue reports_;
  int report_count_ = 0;
  std::optional<Failure> first_failure_;
  std::atomic<bool> listening_{false};
  std::thread listener_;
};

}  // namespace modqcd::comm
