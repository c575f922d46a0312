#pragma once

#include <array>
#include <optional>

#include "hmc/sea/balanced_walls.hpp"
#include "hmc/sea/inverse_root.hpp"
#include "hmc/sea/quark_term.hpp"
#include "hmc/sea/sea_operator.hpp"
#include "kernels/forces/chiral_fields.hpp"

namespace modqcd::hmc {

/// One flavour, by the exact one-flavour action of Chen and Chiu. G(m+, m-) is the 4D propagator
/// with a mass for each wall. With m1 and m2 the lighter and the heavier mass, and Δ = m2 - m1,
///
///     S = φ† E φ,    E = 1 + Δ P+ G(m1, m2) P+ + Δ P- G(m1, m1) P-
///
/// gives the weight 1 / det E = det D(m1) / det D(m2). φ is a 4D fermion. Both masses must be
/// positive, b and c real, and G γ5-hermitian.
class SingleFlavour final : public QuarkTerm {
 public:
  /// The most blocks of one parity that it holds, and its 4D fermions.
  static constexpr int kept_blocks = 4;
  static constexpr int kept_fermions = 3;

  SingleFlavour(SeaOperators& operators, const TermSetup& setup);

  double refresh(const GaugeField& links, const Noise& noise) override;
  [[nodiscard]] double value(const GaugeField& links) override;
  void add_force(const AlgebraField& momenta, const GaugeField& links, double step,
                 ForceUse use) override;

 private:
  /// A 5D system that is solved again and again, with its last reduced solution.
  struct System {
    System(std::shared_ptr<SeaOperator> shared, const std::array<double, 2>& wall_masses);
    std::shared_ptr<SeaOperator> sea;
    BalancedWalls walls;
    FermionBlock y;
  };

  /// The part of the action for one chirality. E does not mix the two.
  struct Half {
    Chirality chirality;
    FermionField phi;
    System system;
    /// The system with the slices in reverse order. Empty if reversing them changes nothing.
    std::optional<System> mirror{};
    std::vector<BalancedWalls> pole_walls{};
  };

  /// The 5D solution of the balanced operator, for a 4D source.
  FermionBlock solve_for(const FermionField& source, const System& system,
                         const BalancedWalls& walls, Accuracy accuracy);
  /// G source for the balanced operator, in the system's scratch fermion.
  FermionField propagate(const FermionField& source, const System& system,
                         const BalancedWalls& walls, Accuracy accuracy);
  /// χ of the conserved currents, for the source φ.
  FermionBlock chi(const FermionField& phi, const System& system, Accuracy accuracy);
  /// Returns η†η.
  double refresh(const Half& half, const Noise& noise);

  std::shared_ptr<SeaOperator> sea_;
  double delta_;
  std::vector<Pole> poles_;
  FermionField eta_;
  std::vector<Half> halves_;
};

}  // namespace modqcd::hmc
