#include "comm/launch/roll_call.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "comm/mpi_handles.hpp"
#include "comm/streams/wire.hpp"

namespace modqcd::comm {
namespace {

/// The ranks that take part, on those ranks. Collective.
std::optional<Communicator> subset(const Communicator& ranks, bool takes_part) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(native(ranks), takes_part ? 0 : MPI_UNDEFINED, 0, &part);
  if (part == MPI_COMM_NULL) return std::nullopt;
  return adopt(part);
}

}  // namespace

bool RollCall::has_outsiders() const {
  return std::ranges::count(members, Member::outside) > 0;
}

JoiningWatch::JoiningWatch(double report_after_seconds)
    : work_([this, report_after_seconds] {
        if (has_reported_ || waited_.seconds() < report_after_seconds) return false;
        has_reported_ = true;
        log::note(fmt::format(
            "some ranks have not joined after {:g} s; each code in the launch must open its "
            "session before any other use of the launch's communicator",
            report_after_seconds));
        return false;
      }) {}

RollCall take_roll_call(const Communicator& everyone, Member own) {
  struct Answer {
    int version;
    Member member;
  };
  const Answer own_answer{protocol_version, own};
  std::vector<Answer> answers(everyone.size());
  Requests requests;
  MPI_Iallgather(&own_answer, 2, MPI_INT, answers.data(), 2, MPI_INT, native(everyone),
                 requests.add());
  requests.wait();

  RollCall call{everyone, {}, {}, {}};
  for (const Answer& answer : answers) {
    if (answer.version != answers.front().version) {
      throw InputError(fmt::format(
          "rank {} speaks protocol version {}, but rank 0 version {}; use one release of modqcd",
          call.members.size(), answer.version, answers.front().version));
    }
    if (answer.member == Member::unable_to_join) {
      throw InputError(fmt::format("rank {} cannot join: its session's options are out of range",
                                   call.members.size()));
    }
    if (answer.member == Member::program_without_heartbeat && own == Member::program) {
      throw InputError(fmt::format(
          "rank {} runs an older modqcd than rank {}; build all executables from one source",
          call.members.size(), everyone.rank()));
    }
    call.members.push_back(answer.member);
  }

  // Outside codes of the first protocol stay out of this split, which is how they are recognised.
  // The first release's program mistakes all ranks that join the split for its own, so if it is
  // present no rank takes part.
  call.link_sharers =
      subset(everyone, std::ranges::count(call.members, Member::program_without_heartbeat) == 0);
  if (call.link_sharers) call.program = subset(*call.link_sharers, own == Member::program);
  return call;
}

}  // namespace modqcd::comm
