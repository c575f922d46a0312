#pragma once

#include <memory>
#include <vector>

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

}  // namespace modqcd::hmc
