#pragma once

#include "kernels/dirac/clover_matrix.hpp"
#include "kernels/dirac/quark_operator.hpp"

namespace modqcd {

/// The Wilson-clover operator of docs/clover.md, as D = A + H. So B = 1, and K = A⁻¹.
class CloverOperator final : public QuarkOperator {
 public:
  /// The halo of `links` must be filled. An InputError if A is singular. Collective.
  CloverOperator(const GaugeField& links, const QuarkAction& action,
                 const TypicalBlock& typical = {}, ReducedForm form = ReducedForm::times_gamma5)
      : QuarkOperator(links, action, typical, form), a_(space(), links, action), k_(a_.inverse()) {}

  [[nodiscard]] SiteMatrices matrices() const override {
    return {.a = &a_, .a_adjoint = &a_, .k = &k_, .k_adjoint = &k_, .a_inverse = &k_};
  }

  /// What it holds on a rank with this many sites, beside its workspace.
  static std::size_t bytes_needed(SiteIndex local_sites, const QuarkAction& action);

 private:
  dirac::CloverMatrix a_;
  dirac::CloverMatrix k_;
};

}  // namespace modqcd
