#pragma once

#include <memory>
#include <vector>

#include "kernels/dirac/conversions.hpp"
#include "kernels/dirac/schur_operator.hpp"
#include "solvers/conjugate_gradient.hpp"

namespace modqcd {

/// The even-odd system M y = b in mixed precision. The iterations work on a residual scaled to
/// start at norm 1, which keeps any source and tolerance within single precision's range. The
/// solution is kept in double precision; it takes several steps α p at once, which saves most
/// passes over it.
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
    Inner(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
          const QuarkAction& action, SolverPrecision precision, int bundles);

    [[nodiscard]] const FiveDimField& p() const { return directions.front(); }

    dirac::SchurOperator schur;
    FiveDimField r = schur.stencil().make_field();
    FiveDimField q = schur.stencil().make_field();  ///< K p, and then γ5 M p
    std::vector<FiveDimField> directions;           ///< the latest first
    std::vector<dirac::Term> steps;                 ///< α p that y has yet to get
  };

  void take_step(const PerColumn& alpha);
  void update_solution();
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
  PerColumn scale_{};            ///< of the inner r
  PerColumn direction_scale_{};  ///< of the inner p; it lags behind after a refresh
};

}  // namespace modqcd
