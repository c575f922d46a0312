#pragma once

#include <memory>
#include <vector>

#include "hmc/noise.hpp"

namespace modqcd::hmc {

/// One term of the action S in H = S - Σ tr P². The links that it is given are in SU(3) to
/// rounding; it fills their halo itself. All calls but halo_depth() are collective.
class Action {
 public:
  Action() = default;
  Action(const Action&) = delete;
  Action& operator=(const Action&) = delete;
  virtual ~Action() = default;

  [[nodiscard]] virtual int halo_depth() const = 0;

  /// Before each trajectory: a term with fields of its own, such as pseudofermions, draws them.
  virtual void refresh(const GaugeField& /*links*/, const Noise& /*noise*/) {}

  [[nodiscard]] virtual double value(const GaugeField& links) = 0;

  /// P ← P + step F, where S changes by 2 Σ tr(X F) along U → exp(X) U.
  virtual void add_force(const AlgebraField& momenta, const GaugeField& links, double step) = 0;
};

using Actions = std::vector<std::unique_ptr<Action>>;

}  // namespace modqcd::hmc
