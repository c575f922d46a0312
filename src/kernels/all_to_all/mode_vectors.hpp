#pragma once

#include "kernels/dirac/quark_operator.hpp"

namespace modqcd {

/// The 4D propagator is S = R Q⁻¹ Z plus a term of two hops at most. Z takes a 4D source to the
/// right-hand side of the reduced system Q y = b, and R takes its solution to the 4D quark. A
/// weighted mode u of solvers/deflation.hpp gives Q⁻¹ the term u (Q u)†, and so gives S the term
/// v w†, with v = R u and w = Z† Q u. All calls are collective.
class ModeVectors {
 public:
  /// The halo of `links` must be filled.
  ModeVectors(const GaugeField& links, const QuarkAction& action);

  /// `mode` has one column on the odd sites, in any precision.
  void make(const FermionBlock& mode, const FermionField& v, const FermionField& w);

  /// The memory that it takes on a rank with this many sites.
  static std::size_t bytes_needed(SiteIndex local_sites, const QuarkAction& action);

 private:
  /// w = Z† z
  void to_source(const FermionBlock& z, const FermionField& w);

  std::unique_ptr<QuarkOperator> d_;
};

}  // namespace modqcd
