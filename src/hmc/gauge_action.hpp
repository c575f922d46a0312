#pragma once

#include "hmc/action.hpp"
#include "hmc/settings.hpp"

namespace modqcd::hmc {

/// S = β V [ 6 (1 - 8 c1)(1 - plaquette) + 12 c1 (1 - rectangle) ]
class GaugeAction : public Action {
 public:
  explicit GaugeAction(const GaugeCouplings& couplings)
      : beta_(couplings.beta), c1_(couplings.rectangle_weight()) {}

  [[nodiscard]] int halo_depth() const override { return c1_ == 0 ? 1 : 2; }
  [[nodiscard]] double value(const GaugeField& links) override;
  void add_force(const AlgebraField& momenta, const GaugeField& links, double step,
                 ForceUse use) override;

 private:
  double beta_;
  double c1_;
};

/// The theory without quarks.
Actions quenched(const GaugeCouplings& couplings);

}  // namespace modqcd::hmc
