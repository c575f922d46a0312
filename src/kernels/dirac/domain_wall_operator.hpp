#pragma once

#include "kernels/dirac/linear_operator.hpp"
#include "kernels/dirac/stencil.hpp"

namespace modqcd {

/// The slices of a site must fit one team of GPU threads.
inline constexpr int max_ls = 128;

/// The Möbius operator of docs/conventions.md, as D = A + H B; see dirac::SliceFraction.
///
/// With K = B A⁻¹, φ = A ψ obeys φ + H K φ = η, which gives φ on either parity from φ on the other.
/// What is left on the odd sites is M φ = η - H K η, with M = 1 - H K H K. The reduced system is
/// that times γ5, so Q = γ5 M and Q†Q = M†M. As H† = γ5 H γ5, one kernel then serves both Q and
/// Q† = γ5 (1 - K† H K† H).
class DomainWallOperator final : public EvenOddOperator {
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
                     const TypicalBlock& typical = {});

  /// Must also be called after the links that it has were changed in place. Collective.
  void set_links(const GaugeField& links) { stencil_.set_links(links); }
  /// Costs nothing, so one operator can serve many masses in turn. action() stays as it was.
  void set_masses(const Masses& masses);

  void apply(const FermionBlock& in, const FermionBlock& out, const Update& update = {}) override;
  void apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                     const Update& update = {}) override;

  LinearOperator& reduced() override { return reduced_; }
  FermionBlock reduce_source(const RightHandSides& eta, PerColumn& squared_norms) override;
  FermionBlock reduce_solution(const FermionBlock& psi) override;
  FermionBlock expand_solution(const RightHandSides& eta, const FermionBlock& y) override;
  PerColumn squared_residuals(const RightHandSides& eta, const FermionBlock& psi) override;

  [[nodiscard]] const QuarkAction& action() const { return action_; }
  [[nodiscard]] dirac::Stencil& stencil() { return stencil_; }
  [[nodiscard]] const dirac::SliceMatrix& b() const { return b_.plain; }
  [[nodiscard]] const dirac::SliceMatrix& k() const { return k_.plain; }

  /// What it holds on a rank with this many sites, beside its workspace.
  static std::size_t bytes_needed(SiteIndex local_sites);

 private:
  class Reduced final : public LinearOperator {
   public:
    explicit Reduced(DomainWallOperator& d)
        : LinearOperator(d.space().on(Parity::odd), d.workspace()), d_(d) {}

    void apply(const FermionBlock& in, const FermionBlock& out, const Update& update) override;
    void apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                       const Update& update) override;
    void apply_to_new(const NewDirection& direction, const FermionBlock& out,
                      const Update& update) override;

   private:
    void finish_product(const FermionBlock& in, const FermionBlock& k_in, const FermionBlock& out,
                        const Update& update);

    DomainWallOperator& d_;
  };

  [[nodiscard]] FermionBlock scratch(Parity parity, const FermionBlock& model) const;
  [[nodiscard]] FermionBlock source_on(Parity parity, const RightHandSides& eta,
                                       PerColumn* squared_norms = nullptr) const;
  /// out = add_to + factor D in, or the same with D†, on the one parity of `out`.
  void apply_on_parity(bool is_adjoint, const FermionBlock& in, const FermionBlock& out,
                       const Update& update);
  void apply_on_both(bool is_adjoint, const FermionBlock& in, const FermionBlock& out,
                     const Update& update);

  QuarkAction action_;
  dirac::Stencil stencil_;
  WithAdjoint a_;
  WithAdjoint b_;
  WithAdjoint k_;
  dirac::SliceMatrix a_inverse_;
  Reduced reduced_{*this};
};

}  // namespace modqcd
