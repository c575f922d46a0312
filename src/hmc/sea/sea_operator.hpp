#pragma once

#include <memory>

#include "hmc/action.hpp"
#include "hmc/sea/normal_solver.hpp"
#include "hmc/sea/sea.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"
#include "kernels/forces/hop_force.hpp"

namespace modqcd::hmc {

/// What all terms share whose quarks differ only in mass: the links as the solver keeps them, halos
/// and temporary fields. Each term sets the links and the masses before it uses them.
struct SeaOperator {
  SeaOperator(const Lattice& lattice, const QuarkAction& action);

  /// Fills their halo too. Collective.
  void set_links(const GaugeField& links);
  /// On the odd sites, in double precision.
  [[nodiscard]] FermionBlock zeros() const;

  DomainWallOperator d;
  HopForce force;
  FermionField scratch;
};

/// Makes a SeaOperator for each action when it is first asked for.
class SeaOperators {
 public:
  explicit SeaOperators(Lattice lattice) : lattice_(std::move(lattice)) {}

  std::shared_ptr<SeaOperator> of(QuarkAction action);

 private:
  Lattice lattice_;
  std::vector<std::shared_ptr<SeaOperator>> made_;
};

/// A term that solves. It knows how accurate each solve must be, and where it may start.
class QuarkTerm : public Action {
 public:
  [[nodiscard]] int halo_depth() const final { return 1; }
  [[nodiscard]] std::int64_t iterations() const final { return iterations_; }

 protected:
  struct Accuracy {
    double tolerance;
    Start start;
  };

  /// `number` tells its noise from that of the other terms.
  QuarkTerm(const Sea& sea, const Ratio& ratio, int number);

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] Accuracy for_force(ForceUse use) const;
  /// The value decides no motion, so it may start from the last force's solution.
  [[nodiscard]] Accuracy for_value() const { return {action_tolerance_, Start::from_guess}; }
  [[nodiscard]] Accuracy for_heat_bath() const { return {action_tolerance_, Start::from_zero}; }

  /// Q†Q x = b
  void solve(LinearOperator& q, const NormalSource& b, const FermionBlock& x, Accuracy accuracy);

 private:
  int number_;
  std::string name_;
  SolverSettings solver_;
  double force_tolerance_;
  double action_tolerance_;
  std::int64_t iterations_ = 0;
};

}  // namespace modqcd::hmc
