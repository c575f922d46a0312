#include "solvers/multigrid/two_level.hpp"

#include "fields/five_dim/column_algebra.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

/// λ p(λ) is within this of 1 on the upper part of the spectrum.
constexpr double ripple = 0.3;

}  // namespace

TwoLevelPreconditioner::TwoLevelPreconditioner(LinearOperator& a, const CompressedModes& modes,
                                               int applications)
    : n_(a),
      low_inverse_(modes),
      steps_(Chebyshev::of_degree(applications, 1 / ripple, top_of_spectrum(n_)).steps()) {}

void TwoLevelPreconditioner::apply(const FermionBlock& r, const FermionBlock& z) {
  low_inverse_.apply(r, z, *n_.workspace());
  for_each_part(r, [&](const Part& of) { add_polynomial(of(r), of(z)); });
}

// The Chebyshev iteration for N z = r. Its steps are those of CG, with d = r + β d, z += α d and
// r -= α N d, and so they use the same fused kernels.
void TwoLevelPreconditioner::add_polynomial(const FermionBlock& r, const FermionBlock& z) {
  std::vector<Term> terms{{for_all_columns(steps_.front().length), r}};
  if (steps_.size() > 1) {
    const FermionBlock rest = n_.workspace()->scratch_like(r);
    n_.apply(r, rest, {for_all_columns(-steps_.front().length), &r});
    for (std::size_t k = 1; k + 1 < steps_.size(); ++k) {
      const double alpha = steps_[k].length;
      const double beta = steps_[k].momentum * steps_[k - 1].length / alpha;
      const FermionBlock d = n_.workspace()->scratch_like(r);
      n_.apply_to_new({rest, for_all_columns(beta), terms.back().block, d}, rest,
                      {for_all_columns(-alpha), &rest});
      terms.push_back({for_all_columns(alpha), d});
    }
    // The last direction is never formed.
    terms.back().factor = for_all_columns(terms.back().factor[0] * (1 + steps_.back().momentum));
    terms.push_back({for_all_columns(steps_.back().length), rest});
  }
  combine(for_all_columns(1), terms, 1, z);
}

}  // namespace modqcd
