#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "chroma/writer.hpp"
#include "kernels/contractions/momentum_projection.hpp"

namespace modqcd::chroma {

Momentum read_momentum(const Element& components);
/// The largest p², in units of 2π/L.
int read_momentum_square(const Element& square);

/// All momenta that are no further from `centre`, in Chroma's order.
std::vector<Momentum> momenta_within(int longest_square, const Momentum& centre = {});

/// It stands for all that differ by signs and permutations: its components fall, to 0 at least.
Momentum canonical(Momentum momentum);

/// Gives Chroma's phase, exp(+i p·(x - x0)). That of the kernels is the opposite.
Projection chromas_projection(std::vector<Momentum> momenta, const Coordinate& origin);

/// The momenta of a spectrum.
class Momenta {
 public:
  /// From <mom2_max> and <avg_equiv_mom>, with which those of one canonical form give one mean.
  explicit Momenta(const Element& parameters);

  /// What to ask of the kernels.
  [[nodiscard]] Projection projection(const Coordinate& origin) const {
    return chromas_projection(waves_, origin);
  }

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
