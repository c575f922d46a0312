#pragma once

#include "kernels/dirac/stencil.hpp"

namespace modqcd::dirac {

/// The even-odd operator on the odd sites, M = 1 - H K H K with K = B A⁻¹ (see SliceFraction).
///
/// K commutes with γ5 and H† = γ5 H γ5, so M† = γ5 (1 - K† H K† H) γ5. The vector between M and M†
/// is therefore kept multiplied by γ5. All calls are collective.
class SchurOperator {
 public:
  SchurOperator(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
                const QuarkAction& action, SolverPrecision precision, int bundles);

  [[nodiscard]] Stencil& stencil() { return stencil_; }
  [[nodiscard]] const SliceMatrix& k() const { return k_; }
  /// Holds nothing between calls, so it may be borrowed.
  [[nodiscard]] const FiveDimField& workspace() const { return even_; }

  /// out = K in.
  void apply_k(const FiveDimField& in, const FiveDimField& out) const {
    stencil_.local(in, out, {.matrix = &k_});
  }

  /// out = add_to + factor γ5 M p, given q = K p, and returns |out|². `out` may be q.
  PerColumn apply(const FiveDimField& p, const FiveDimField& q, const FiveDimField& out,
                  double factor = 1, const FiveDimField* add_to = nullptr);

  /// out = add_to + factor M† γ5 w, and returns |out|². `out` may be w.
  PerColumn apply_adjoint(const FiveDimField& w, const FiveDimField& out,
                          PerColumn factor = for_all_columns(1),
                          const FiveDimField* add_to = nullptr);

  /// out = M†M p by the same kernels, without the norms. `between` is left with γ5 M p.
  void apply_normal(const FiveDimField& p, const FiveDimField& between, const FiveDimField& out);

 private:
  Stencil stencil_;
  SliceMatrix k_;
  SliceMatrix k_adjoint_;
  FiveDimField even_;
};

}  // namespace modqcd::dirac
