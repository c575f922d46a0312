#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "base/geometry.hpp"
#include "comm/communicator.hpp"

namespace modqcd::io {

/// Some programs, such as QUDA, store an antiperiodic boundary in the gauge field: they multiply
/// the links that leave the last slice of that direction by -1. The determinant gives this away.
class BoundarySigns {
 public:
  explicit BoundarySigns(const Coordinate& lattice) : lattice_(lattice) {}

  /// Negates each such link of these consecutive sites, if that takes it into SU(3).
  void take_off(std::span<double> links, SiteIndex first_site);

  /// What all ranks have found. Collective.
  [[nodiscard]] BoundarySigns combined(const comm::Communicator& ranks) const;

  /// Says what is wrong if only some links of a slice had the sign.
  [[nodiscard]] std::optional<std::string> fault() const;
  /// The letters of the directions that had it.
  [[nodiscard]] std::string directions() const;
  /// How much the signs changed the mean link trace.
  [[nodiscard]] double link_trace_shift() const;

 private:
  Coordinate lattice_;
  std::array<SiteIndex, dimensions> negated_{};
  double traces_ = 0;  ///< Σ Re tr of those links, without the sign
};

}  // namespace modqcd::io
