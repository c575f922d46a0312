#pragma once

#include <memory>

#include "kernels/dirac/schur_operator.hpp"
#include "solvers/conjugate_gradient.hpp"

namespace modqcd {

/// The even-odd system M y = b in mixed precision. The solution is kept in double precision. The
/// iterations work on a correction to it, scaled so that their residual starts at norm 1, which
/// keeps any source and tolerance within single precision's range.
class SchurEquations final : public NormalEquations {
 public:
  SchurEquations(const GaugeField& links, const QuarkAction& action, SolverPrecision precision,
                 int bundles);

  static std::size_t bytes_needed(const FiveDimShape& shape, SolverPrecision precision);

  /// The least that an iteration moves through memory, for each right-hand side.
  [[nodiscard]] double bytes_per_iteration() const;

  /// These are in double precision. The fields hold y, γ5 b, and nothing between solves.
  [[nodiscard]] dirac::SchurOperator& exact() { return exact_; }
  [[nodiscard]] const FiveDimField& solution() const { return solution_; }
  [[nodiscard]] const FiveDimField& gamma5_source() const { return gamma5_source_; }
  [[nodiscard]] const FiveDimField& workspace() const { return residual_; }

  /// Forgets the last solve, and starts from y = 0.
  void reset();
  /// Chooses the precision of the iterations.
  void set_precision(SolverPrecision precision);

  PerColumn apply_to_direction() override;
  PerColumn update_residual(const PerColumn& alpha) override;
  void update_direction(const PerColumn& alpha, const PerColumn& beta) override;
  Residuals refresh(const PerColumn& alpha) override;
  bool raise_precision() override;

 private:
  struct Inner {
    dirac::SchurOperator schur;
    FiveDimField x{schur.stencil().shape(),
                   dirac::accumulator_precision(schur.stencil().precision())};
    FiveDimField r = schur.stencil().make_field();
    FiveDimField p = schur.stencil().make_field();
    FiveDimField q = schur.stencil().make_field();  ///< K p, and then γ5 M p

    template <class... Arguments>
    explicit Inner(const Arguments&... arguments) : schur(arguments...) {}
  };

  void load_residual();
  [[nodiscard]] PerColumn unscaled(PerColumn norms) const;

  GaugeField links_;
  QuarkAction action_;
  std::shared_ptr<const Checkerboard> board_;
  dirac::SchurOperator exact_;
  FiveDimField solution_;
  FiveDimField gamma5_source_;
  FiveDimField residual_;
  std::unique_ptr<Inner> inner_;
  PerColumn scale_{};            ///< of the inner r and x
  PerColumn direction_scale_{};  ///< of the inner p; it lags behind after a refresh
};

}  // namespace modqcd
