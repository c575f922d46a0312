// The reference operator judges the solver, so it is itself held to exact identities.
#include <gtest/gtest.h>

#include <cmath>

#include "support/reference_operator.hpp"

namespace reference {
namespace {

const Torus torus{{2, 2, 2, 4}};
const std::array<Complex, 4> phases{std::polar(1.0, 0.3), 1, Complex(0, 1), std::polar(1.0, 2.5)};

TEST(ReferenceOperator, HasTheRightAdjoints) {
  const MoebiusOperator d(torus, random_links(torus, 1),
                          {0.1, 1.7, {1.1, 1.5, 1.2, 1.9}, {0.3, 0.5, 0.1, 0.6}, phases});
  const Fermion5D left = random_fermion_5d(torus, 4, 2);
  const Fermion5D right = random_fermion_5d(torus, 4, 3);
  EXPECT_LT(std::abs(dot(left, d.apply(right)) / dot(d.apply_adjoint(left), right) - 1.0), 1e-12);
  EXPECT_LT(
      std::abs(dot(left, d.apply_schur(right)) / dot(d.apply_schur_adjoint(left), right) - 1.0),
      1e-12);
}

TEST(ReferenceOperator, SatisfiesBothWardIdentities) {
  const double mass = 0.2;
  const MoebiusOperator d(torus, random_links(torus, 1),
                          {mass, 1.7, std::vector(4, 1.5), std::vector(4, 0.5), phases});
  const Point position{1, 0, 1, 1};
  const Fermion source = point_source(torus, position, 2, 1);
  const Fermion5D psi = d.solve(source);
  const WardSums ward = d.ward_sums(psi, source);

  double total = 0;
  for (int t = 0; t < 4; ++t) {
    const double divergence = mass * ward.pp[t] + ward.pj5q[t];
    total += divergence;
    if (t == position[3]) continue;
    EXPECT_NEAR(ward.pa0[t] - ward.pa0[(t + 3) % 4], 2 * divergence, 1e-12) << "slice " << t;
  }
  EXPECT_GT(total, 0.01);
  EXPECT_NEAR(total, d.quark(psi)[torus.index(position)](2, 1).real(), 1e-12);
}

}  // namespace
}  // namespace reference
