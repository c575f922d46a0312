#pragma once

#include <functional>
#include <optional>
#include <string>

#include "fields/field.hpp"

namespace modqcd {

/// A gauge transformation G(x), with components [row][column].
struct GaugeRotation : Field {
  static constexpr int site_components = 9;
  explicit GaugeRotation(const Lattice& lattice) : Field(lattice, site_components, 1) {}
};

/// The divergence of the gauge field vanishes: over the three spatial directions, or all four.
enum class GaugeCondition { coulomb, landau };

/// "Coulomb gauge"
std::string to_string(GaugeCondition condition);

struct GaugeFixingSettings {
  /// The tolerance on θ, the mean of tr ΔΔ† / 3 over a slice. Δ is the gauge field's divergence.
  double tolerance = 1e-14;
  int max_sweeps = 100000;
  GaugeCondition condition = GaugeCondition::coulomb;

  /// Chroma ends when a sweep changes the summed trace of the fixed links by less than `accuracy`
  /// of it, or at the limit, whatever θ is. The gauge then depends on how the sweeps over-relax.
  struct EarlyEnd {
    double accuracy;
    double over_relaxation;  ///< multiplies the angle of each rotation
  };
  std::optional<EarlyEnd> early_end{};
};

struct FixedGauge {
  GaugeRotation rotation;
  double theta = 0;  ///< on the worst slice
  int sweeps = 0;
};

/// Finds G such that G(x) U_μ(x) G(x+μ)† meets the condition, by over-relaxation on even and odd
/// sites in turn. So every process grid reaches the same Gribov copy. Throws SolveError at the
/// limit, and StoppedEarly if `should_stop` says so on any rank. Collective.
FixedGauge fix_gauge(const GaugeField& links, const GaugeFixingSettings& settings,
                     const std::function<bool()>& should_stop = {});

/// G(x) U_μ(x) G(x+μ)†, with its halo filled. Collective.
GaugeField rotated_links(const GaugeField& links, const GaugeRotation& rotation);

/// ψ(x) becomes G(x) ψ(x) for the first and G(x)† ψ(x) for the second.
void rotate(const FermionField& psi, const GaugeRotation& rotation);
void rotate_back(const FermionField& psi, const GaugeRotation& rotation);

}  // namespace modqcd
