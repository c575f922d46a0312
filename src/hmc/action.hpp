#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "hmc/noise.hpp"

namespace modqcd::hmc {

/// What the integrator wants a force for. A term that solves for it can save work by knowing.
enum class ForceUse {
  /// It moves the momenta. It must depend on the links alone, or trajectories are not reversible.
  kick,
  /// It shifts the links a little for a force-gradient kick, so its errors count far less.
  probe,
  /// The force-gradient kick that follows a probe. It may start from the probe's solution, since
  /// both are determined by the same links.
  kick_after_probe
};

/// One term of the action S in H = S - Σ tr P². The links that it is given are in SU(3) to
/// rounding; it fills their halo itself. Calls that take links are collective.
class Action {
 public:
  Action() = default;
  Action(const Action&) = delete;
  Action& operator=(const Action&) = delete;
  virtual ~Action() = default;

  [[nodiscard]] virtual int halo_depth() const = 0;

  /// Before each trajectory: a term with fields of its own, such as pseudofermions, draws them.
  /// Returns the term's value with the new fields.
  virtual double refresh(const GaugeField& links, const Noise& /*noise*/) { return value(links); }

  [[nodiscard]] virtual double value(const GaugeField& links) = 0;

  /// P ← P + step F, where S changes by 2 Σ tr(X F) along U → exp(X) U.
  virtual void add_force(const AlgebraField& momenta, const GaugeField& links, double step,
                         ForceUse use = ForceUse::kick) = 0;

  /// The iterations of all its solves so far.
  [[nodiscard]] virtual std::int64_t iterations() const { return 0; }
};

using Actions = std::vector<std::unique_ptr<Action>>;

}  // namespace modqcd::hmc
