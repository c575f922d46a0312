#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "base/geometry.hpp"

/// What work has been seen to take, and what it would take on other hardware.
namespace modqcd {

/// What a group runs on.
struct Hardware {
  bool is_gpu = false;  ///< one for each rank
  int ranks = 1;
  int threads = 1;  ///< of each rank; 1 with a GPU

  /// A rough speed in units of one CPU core. It serves only to scale timings to hardware that has
  /// not been measured.
  [[nodiscard]] double speed() const;

  bool operator==(const Hardware&) const = default;
  bool operator<(const Hardware& other) const {
    return std::tie(is_gpu, ranks, threads) < std::tie(other.is_gpu, other.ranks, other.threads);
  }
};

/// "4 GPUs", or "2 ranks of 8 threads".
std::string to_string(const Hardware& hardware);

/// Something that takes time. Transfers are counted in bytes, and all else one by one.
struct Work {
  enum class Kind {
    compute,  ///< a step that is as fast as the kernels
    file,     ///< a step that is as fast as the disk
    send,
    receive,
    fetch,   ///< receiving in the background
    unpack,  ///< what is left to do after that
    start,   ///< from the program's start to the first order
    publish  ///< writing a result file
  };

  Kind kind = Kind::compute;
  std::string task{};  ///< of a step

  bool operator==(const Work&) const = default;
  bool operator<(const Work& other) const {
    return std::tie(kind, task) < std::tie(other.kind, other.task);
  }
};

/// A running mean, in which old samples fade.
struct MeanCost {
  double samples = 0;
  double amount = 0;  ///< the mean steps or bytes of a sample
  double seconds = 0;

  void add(double new_amount, double new_seconds);
  [[nodiscard]] double rate() const { return seconds / amount; }
};

struct Costs {
  std::map<Work, std::map<Hardware, MeanCost>> measured;
  std::map<std::string, double> result_bytes;  ///< by task: what one step adds to the results

  /// Seconds for each step or byte, as measured on this hardware or else scaled from the most
  /// similar. Nothing if the work has never been seen.
  [[nodiscard]] std::optional<double> rate(const Work& work, const Hardware& hardware) const;
  [[nodiscard]] bool has_measured(const Work& work, const Hardware& hardware) const;

  /// Steps take time in proportion to the sites. Results grow with the time extent.
  void scale_lattice(const Coordinate& from, const Coordinate& to);
  /// Takes from `other` all work that this has never seen.
  void fill_in(const Costs& other);
};

}  // namespace modqcd
