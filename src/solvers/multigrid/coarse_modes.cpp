// Subspace iteration: each round filters all vectors, and makes them orthonormal again. The filter
// starts at the highest Rayleigh quotient among them, until that has stopped falling.
#include "solvers/multigrid/coarse_modes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "fields/back_end/runtime.hpp"
#include "solvers/chebyshev.hpp"
#include "solvers/multigrid/coarse_algebra.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

/// The value of each filter at λ = 0.
constexpr double height = 100;

/// A round that leaves more than this share of the quotient is the last.
constexpr double least_fall = 0.8;
constexpr int fewest_rounds = 3;

dense::Matrix products(const CoarseLattice& lattice, const CoarseVectors& left,
                       const CoarseVectors& right) {
  return overlaps(lattice.fine().communicator, left, owned_shares(lattice, right));
}

/// Orthonormalising leaves the highest modes in the last vectors.
double highest_quotient(const GalerkinOperator& a, const CoarseVectors& v) {
  const int count = std::min(GalerkinOperator::best_batch, (v.columns() + 3) / 4);
  const CoarseVectors last = v.columns(v.columns() - count, count);
  const CoarseVectors image(v.sites(), v.components(), count);
  a.apply(last, image);
  const double quotient = products(a.lattice(), last, image).diagonal().real().maxCoeff();
  if (!std::isfinite(quotient)) throw SolveError("the coarse operator met NaN");
  return quotient;
}

void filter(const GalerkinOperator& a, const Chebyshev& polynomial, const CoarseVectors& v) {
  const CoarseVectors image(v.sites(), v.components(), v.columns());
  const CoarseVectors change(v.sites(), v.components(), v.columns());
  for (const ChebyshevStep& step : polynomial.steps()) {
    a.apply(v, image);
    add(-step.length, image, change, step.momentum);
    add(1, change, v);
  }
  wait_for_kernels();  // before `image` and `change` are freed
}

}  // namespace

CoarseVectors lowest_coarse_modes(const GalerkinOperator& a, CoarseVectors v, double top,
                                  const std::function<void()>& between_steps) {
  double quotient = top / 2;
  for (int round = 1;; ++round) {
    const Chebyshev polynomial = Chebyshev::rising_to(height, quotient, top);
    for_each_batch(v.columns(), GalerkinOperator::best_batch, [&](int first, int columns) {
      between_steps();
      filter(a, polynomial, v.columns(first, columns));
    });
    v = combinations(a.lattice(), v, dense::orthonormaliser(products(a.lattice(), v, v)));
    const double before =
        std::exchange(quotient, std::clamp(highest_quotient(a, v), 1e-5 * top, 0.9 * top));
    if (round >= fewest_rounds && quotient > least_fall * before) return v;
  }
}

}  // namespace modqcd
