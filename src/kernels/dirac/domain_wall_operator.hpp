#pragma once

#include "kernels/dirac/quark_operator.hpp"

namespace modqcd {

/// The Möbius operator of docs/conventions.md, as D = A + H B; see dirac::SliceFraction.
class DomainWallOperator final : public QuarkOperator {
 public:
  struct WithAdjoint {
    explicit WithAdjoint(const dirac::SliceFraction& fraction)
        : plain(fraction), adjoint(fraction.adjoint()) {}
    dirac::SliceMatrix plain;
    dirac::SliceMatrix adjoint;
  };

  /// All of the operator that depends on the mass. Copies share their tables.
  struct Masses {
    /// With a mass for each wall in place of the action's; see SliceFraction::wall_masses.
    Masses(const QuarkAction& action, const std::array<double, 2>& wall_masses);
    WithAdjoint a;
    WithAdjoint b;
    WithAdjoint k;
    dirac::SliceMatrix a_inverse;
  };

  /// The halo of `links` must be filled. An InputError if A is singular.
  DomainWallOperator(const GaugeField& links, const QuarkAction& action,
                     const TypicalBlock& typical = {},
                     ReducedForm form = ReducedForm::times_gamma5);

  /// Must also be called after the links that it has were changed in place. Collective.
  void set_links(const GaugeField& links) { stencil().set_links(links); }
  /// Costs nothing, so one operator can serve many masses in turn. action() stays as it was.
  void set_masses(const Masses& masses) { masses_ = masses; }

  [[nodiscard]] SiteMatrices matrices() const override;
  [[nodiscard]] const dirac::SliceMatrix& b() const { return masses_.b.plain; }
  [[nodiscard]] const dirac::SliceMatrix& k() const { return masses_.k.plain; }

  /// What it holds on a rank with this many sites, beside its workspace.
  static std::size_t bytes_needed(SiteIndex local_sites);

 private:
  Masses masses_;
};

}  // namespace modqcd
