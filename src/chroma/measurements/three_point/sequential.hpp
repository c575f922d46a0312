#pragma once

#include <complex>
#include <string>

#include "chroma/measurement.hpp"
#include "fields/algebra/gamma.hpp"
#include "kernels/contractions/momentum_projection.hpp"

/// What all measurements with sequential sources and propagators share.
namespace modqcd::chroma {

/// Where a sequential source lies. Any type will do here, also one that another program has made.
struct SinkPlace {
  /// From the inner <SeqSource>, or from the <Param> of version 1.
  SinkPlace(const Element& parameters, const Coordinate& lattice);
  /// From the root of a sequential propagator's record.
  static SinkPlace of_record(const Element& record, const Coordinate& lattice);

  Element group;
  Element type;
  int slice;
  Momentum momentum;
};

/// The number n of Γ(n).
int read_gamma_number(const Element& number);

/// tr[γ5 Σ† γ5 Γ] at the origin, which closes the hadron: it is the two-point function on the
/// sink's slice. Collective.
std::complex<double> loop_back(const PropagatorField& sequential, const Gamma& insertion,
                               const Coordinate& origin);

}  // namespace modqcd::chroma
