#include "kernels/dirac/domain_wall_operator.hpp"

namespace modqcd {
namespace {

using dirac::SliceFraction;

SliceFraction with_walls(SliceFraction fraction, const std::array<double, 2>& masses) {
  fraction.wall_masses = masses;
  return fraction;
}

}  // namespace

DomainWallOperator::Masses::Masses(const QuarkAction& action,
                                   const std::array<double, 2>& wall_masses)
    : a(with_walls(SliceFraction::a(action), wall_masses)),
      b(with_walls(SliceFraction::b(action), wall_masses)),
      k(with_walls(SliceFraction::k(action), wall_masses)),
      a_inverse(with_walls(SliceFraction::a_inverse(action), wall_masses)) {}

DomainWallOperator::DomainWallOperator(const GaugeField& links, const QuarkAction& action,
                                       const TypicalBlock& typical, ReducedForm form)
    : QuarkOperator(links, action, typical, form), masses_(action, {action.mass, action.mass}) {}

QuarkOperator::SiteMatrices DomainWallOperator::matrices() const {
  const auto& [a, b, k, a_inverse] = masses_;
  return {&a.plain, &a.adjoint, &b.plain, &b.adjoint, &k.plain, &k.adjoint, &a_inverse};
}

std::size_t DomainWallOperator::bytes_needed(SiteIndex local_sites) {
  return local_sites * Checkerboard::table_bytes +
         dirac::HopLinks::bytes_needed(local_sites, SolverPrecision::single) +
         dirac::HopLinks::bytes_needed(local_sites, SolverPrecision::full);
}

}  // namespace modqcd
