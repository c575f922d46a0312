#pragma once

#include <memory>

#include "kernels/dirac/linear_operator.hpp"
#include "kernels/dirac/stencil.hpp"

namespace modqcd {

/// The slices of a site must fit one team of GPU threads.
inline constexpr int max_ls = 128;

/// Which Q stands for the M of a QuarkOperator. Both have the same Q†Q, and the same solution y.
enum class ReducedForm {
  /// Q = γ5 M, whose adjoint γ5 (1 - K† H K† H) takes the same kernels. It suits CG.
  times_gamma5,
  /// Q = M, whose spectrum BiCGStab needs. Its adjoint takes one more pass over memory.
  plain
};

/// D = A + H B, where H is the hop of Dw, with H† = γ5 H γ5, and A and B stay on a site.
///
/// With K = B A⁻¹, φ = A ψ obeys φ + H K φ = η, which gives φ on either parity from φ on the other.
/// What is left on the odd sites is M φ = η - H K η, with M = 1 - H K H K.
class QuarkOperator : public EvenOddOperator {
 public:
  /// A null one stands for 1.
  struct SiteMatrices {
    const dirac::SiteMatrix* a;
    const dirac::SiteMatrix* a_adjoint;
    const dirac::SiteMatrix* b = nullptr;
    const dirac::SiteMatrix* b_adjoint = nullptr;
    const dirac::SiteMatrix* k;
    const dirac::SiteMatrix* k_adjoint;
    const dirac::SiteMatrix* a_inverse;
  };

  /// The operator of any action. The halo of `links` must be filled. An InputError if A is
  /// singular. Collective.
  static std::unique_ptr<QuarkOperator> make(const GaugeField& links, const QuarkAction& action,
                                             const TypicalBlock& typical = {},
                                             ReducedForm form = ReducedForm::times_gamma5);

  /// What that holds on a rank with this many sites, beside its workspace.
  static std::size_t bytes_needed(SiteIndex local_sites, const QuarkAction& action);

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
  [[nodiscard]] virtual SiteMatrices matrices() const = 0;

  /// For benchmarks: what Q†Q must read on this rank beside the fermions, namely the links of four
  /// hops and four times K.
  [[nodiscard]] double coefficient_bytes(SolverPrecision precision);

 protected:
  QuarkOperator(const GaugeField& links, const QuarkAction& action, const TypicalBlock& typical,
                ReducedForm form);

 private:
  class Reduced final : public LinearOperator {
   public:
    explicit Reduced(QuarkOperator& d)
        : LinearOperator(d.space().on(Parity::odd), d.workspace()), d_(d) {}

    void apply(const FermionBlock& in, const FermionBlock& out, const Update& update) override;
    void apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                       const Update& update) override;
    void apply_to_new(const NewDirection& direction, const FermionBlock& out,
                      const Update& update) override;
    void take_step(const NormalStep& step) override;

   private:
    /// Makes the new direction p, and k_next = K p.
    void redirect(const NewDirection& direction, const FermionBlock& k_next);
    /// The first hop of Q gives K H k_in, and that of Q† gives K† H in, in `even`.
    void start_product(const FermionBlock& k_in, const FermionBlock& even);
    void start_adjoint(const FermionBlock& in, const FermionBlock& even);
    void finish_product(const FermionBlock& in, const FermionBlock& even, const FermionBlock& out,
                        const Update& update, const std::function<void()>& meanwhile = {});
    void finish_adjoint(const FermionBlock& in, const FermionBlock& even, const FermionBlock& out,
                        const Update& update);

    QuarkOperator& d_;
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
  bool has_gamma5_;
  Reduced reduced_{*this};
};

}  // namespace modqcd
