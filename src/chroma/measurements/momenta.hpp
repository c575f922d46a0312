#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "chroma/writer.hpp"
#include "kernels/contractions/momentum_projection.hpp"

namespace modqcd::chroma {

/// All momenta up to a length, in Chroma's order and with its phase, exp(+i p·(x - x0)).
class Momenta {
 public:
  /// With `averages`, those that differ by signs and permutations give one mean.
  Momenta(int longest_square, bool averages);

  /// What to ask of the kernels, whose phase is the opposite.
  [[nodiscard]] Projection projection(const Coordinate& origin) const { return {waves_, origin}; }

  /// Adds <momenta>, given one of the correlators [momentum][time] that they then return.
  void write(const Writer& parent, const std::string& tag,
             std::span<const std::complex<double>> correlator) const;

 private:
  struct Entry {
    Momentum label;
    std::vector<std::size_t> waves;
  };

  std::vector<Momentum> waves_;
  std::vector<Entry> entries_;
};

}  // namespace modqcd::chroma
