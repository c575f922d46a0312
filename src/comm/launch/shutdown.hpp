#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "comm/communicator.hpp"
#include "comm/failure.hpp"
#include "comm/launch/heartbeat.hpp"
#include "comm/message_queues.hpp"

namespace modqcd::comm {

/// Ends every rank of the launch.
[[noreturn]] void abort_job(ExitStatus status);

/// Prints the failure and aborts, for a rank that cannot pass it on to rank 0.
[[noreturn]] void print_and_abort(const Failure& failure);

/// For a failure that many ranks meet while they cannot agree on who reports it. The lowest live
/// rank does, and its abort silences the others. Any thread may call it, even without MPI.
[[noreturn]] void abort_lowest_rank_first(const Failure& failure);
/// Tells abort_lowest_rank_first this rank's number, and that MPI is running.
void note_rank_for_abort(int rank);

/// Ends the job, well or badly. A rank that fails tells rank 0, where a thread listens whatever the
/// main thread is doing. That thread prints the first failure only, and aborts the job unless all
/// other ranks arrive at their own end shortly after. Until MPI ends, a Heartbeat looks for
/// frozen ranks.
class Shutdown {
 public:
  /// Collective. Outside codes cannot hear of a failure, so with them each one aborts the job.
  Shutdown(const Communicator& world, bool has_outsiders);
  Shutdown(const Shutdown&) = delete;
  Shutdown& operator=(const Shutdown&) = delete;
  ~Shutdown();

  /// Waits for all ranks and ends MPI. Returns `status`, or that of another rank's failure.
  ExitStatus finish(ExitStatus status);

  /// Ends MPI and returns the status of the job's first failure, or aborts the job.
  ExitStatus fail(const Failure& failure);

 private:
  void listen();
  void stop_listening();
  void take_reports();
  ExitStatus end_together(ExitStatus status, bool failed_here);

  Communicator world_;
  bool has_outsiders_;
  SendQueue own_report_;
  ReceiveQueue reports_;
  int report_count_ = 0;
  std::optional<Failure> first_failure_;
  std::atomic<bool> listening_{false};
  std::thread listener_;
  std::optional<Heartbeat> heartbeat_;
};

}  // namespace modqcd::comm
