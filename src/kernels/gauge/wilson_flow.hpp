#pragma once

#include "kernels/gauge/link_motion.hpp"

/// docs/ensembles.md has the formulas. All calls are collective.
namespace modqcd {

/// From the traceless clover field strength.
struct CloverObservables {
  double energy = 0;  ///< per site
  double charge = 0;
};

/// Exchanges the halo, which must be there.
CloverObservables clover_observables(const GaugeField& links);

/// Flows a copy of the links by Lüscher's third-order scheme.
class WilsonFlow {
 public:
  /// The complex numbers that it holds for each site.
  static constexpr int site_components =
      GaugeField::site_components + AlgebraField::site_components;
  /// The scheme damps a mode of rate 16, the fastest, only while 16 ε < 2.51.
  static constexpr double largest_stable_step = 0.157;

  explicit WilsonFlow(const GaugeField& start);

  void advance(double step);
  [[nodiscard]] const GaugeField& links() const { return links_; }

 private:
  GaugeField links_;
  AlgebraField exponent_;
};

}  // namespace modqcd
