#pragma once

#include "base/quark_action.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "kernels/gauge/link_motion.hpp"

namespace modqcd {

/// Quarks depend on the links through the hop H alone. So every quark term of an action changes by
/// sums of the form
///
///     δS = factor Re(left† γ5 δH right),
///
/// and this class finds their force F, for which δS = 2 Σ tr(X F) along U → exp(X) U.
class HopForce {
 public:
  /// How the slices of `left` are read.
  enum class Left {
    plain,
    /// Slice s is left_{Ls-1-s} / (b_s + c_s), as in the conserved currents. For real b and c.
    mirrored
  };

  HopForce(const Lattice& lattice, const QuarkAction& action);

  /// Adds F to `force`. The blocks have one column on all sites, in double precision. Collective.
  void add(const AlgebraField& force, const GaugeField& links, double factor,
           const FermionBlock& left, const FermionBlock& right, Left reading = Left::plain) const;

  /// The complex numbers that it holds for each site.
  static int site_components(int ls);

 private:
  QuarkAction action_;
  DeviceBuffer mirror_weights_;
  /// The two blocks in the order of the links, and with a halo.
  Field left_;
  Field right_;
};

}  // namespace modqcd
