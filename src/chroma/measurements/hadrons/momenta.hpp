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

/// All momenta p with (p - centre)² ≤ `longest_square`, in Chroma's order.
std::vector<Momentum> momenta_within(int longest_square, const Momentum& centre = {});

/// Sorts the components' sizes in falling order, so that signs and permutations do not matter.
Momentum canonical(Momentum momentum);

/// Gives Chroma's phase, exp(+i p·(x - x0)). That of the kernels is the opposite.
Projection chromas_projection(std::vector<Momentum> momenta, const Coordinate& origin);

/// The momenta of a spectrum.
class Momenta {
 public:
  /// Reads <mom2_max> and <avg_equiv_mom>, which averages momenta of the same canonical form.
  explicit Momenta(const Element& parameters);

  /// What to ask of the kernels.
  [[nodiscard]] Projection projection(const Coordinate& origin) const {
    return chromas_projection(waves_, origin);
  }

  /// Adds <momenta> for one correlator, which is [momentum][time] as the kernels return it.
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
