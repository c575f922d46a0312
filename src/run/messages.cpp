#include "run/messages.hpp"

#include <tuple>
#include <type_traits>

#include "base/archive.hpp"

namespace modqcd {
namespace {

/// The members of each structure that travels, for reading and writing alike.
struct Members {
  template <class T>
  static auto of(T& x) {
    using Type = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Type, Order>) {
      return std::tie(x.group, x.action, x.item, x.peer, x.to_free, x.to_discard);
    } else if constexpr (std::is_same_v<Type, Dataset>) {
      return std::tie(x.shape, x.values, x.attributes);
    } else if constexpr (std::is_same_v<Type, StepResults>) {
      return std::tie(x.rows, x.labels);
    } else if constexpr (std::is_same_v<Type, RunSummary>) {
      return std::tie(x.status, x.seconds, x.solving_fraction, x.evolving_seconds, x.chain_seconds);
    } else if constexpr (std::is_same_v<Type, comm::Failure>) {
      return std::tie(x.status, x.message);
    } else {
      return std::tie(x.seconds, x.results, x.progress, x.skipped_because, x.was_interrupted,
                      x.result_bytes, x.was_paused, x.seconds_before_pauses, x.seconds_fetching,
                      x.seconds_waiting);
    }
  }
};

using Bytes = Archive<Members>;

}  // namespace

std::string encode(const Instruction& instruction) {
  return Bytes::encode(instruction);
}

std::string encode(const Report& report) {
  return Bytes::encode(report);
}

Instruction decode_instruction(std::string_view bytes) {
  return Bytes::decode<Instruction>(bytes);
}

Report decode_report(std::string_view bytes) {
  return Bytes::decode<Report>(bytes);
}

}  // namespace modqcd
