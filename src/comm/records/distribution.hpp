#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "base/decomposition.hpp"
#include "base/geometry.hpp"

namespace modqcd::comm {

/// The sites on which a field lives; even means x + y + z + t even. A field of one parity needs an
/// even x extent, and numbers its sites by half their canonical index, rounded down.
enum class SiteSubset : std::uint8_t { all, even, odd };

/// Sites with consecutive numbers.
struct Run {
  SiteIndex first = 0;
  SiteIndex count = 0;

  [[nodiscard]] SiteIndex end() const { return first + count; }
  bool operator==(const Run&) const = default;
};

inline constexpr Run every_site{0, std::numeric_limits<SiteIndex>::max()};

SiteIndex count_sites(const std::vector<Run>& runs);

/// Whether `inner` lies within `outer`. No numbers in `inner` can make this overflow.
bool is_inside(const Box& inner, const Box& outer);

/// Which sites of a field each rank holds. A rank keeps its records in the order of their sites.
struct Distribution {
  Coordinate lattice{};
  std::vector<Box> boxes;  ///< by rank; they tile the lattice, and may be empty
  SiteSubset subset = SiteSubset::all;

  Distribution() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a decomposition is the usual way to name one
  Distribution(const Decomposition& decomposition, SiteSubset sites = SiteSubset::all);

  [[nodiscard]] int ranks() const { return static_cast<int>(boxes.size()); }
  /// Of the whole field.
  [[nodiscard]] SiteIndex sites() const;
  [[nodiscard]] SiteIndex sites_in(const Box& box) const;

  /// The field's sites that lie in `box` and in `range`, as the fewest runs, in rising order.
  [[nodiscard]] std::vector<Run> runs(const Box& box, const Run& range = every_site) const;

  /// Throws an Error unless the boxes cover each site of the lattice exactly once.
  void validate() const;

  bool operator==(const Distribution&) const = default;
};

/// Finds sites among the records of one rank.
class RecordIndex {
 public:
  /// From the runs that the rank holds, in rising order.
  explicit RecordIndex(std::vector<Run> held);

  /// How many of the rank's records come before those of `run`, all of which it must hold.
  [[nodiscard]] SiteIndex position(const Run& run) const;

 private:
  std::vector<Run> held_;
  std::vector<SiteIndex> positions_;
};

}  // namespace modqcd::comm
