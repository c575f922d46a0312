#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"
#include "solvers/block_cg.hpp"
#include "solvers/multigrid/galerkin_operator.hpp"
#include "solvers/multigrid/mode_records.hpp"
#include "solvers/multigrid/two_level.hpp"
#include "solvers/problem.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

/// Three and five blocks in a row. Grids of two or four ranks cut some of them.
constexpr Coordinate extents{4, 6, 2, 20};
constexpr CompressionSettings compression{.block = {4, 2, 2, 4}, .basis = 5, .count = 14};

std::vector<Problem> problems() {
  std::vector<Problem> all;
  for (const Lattice& lattice : all_splits(extents)) {
    if (lattice.decomposition.is_even()) all.push_back({lattice, complex_valued(2)});
  }
  return all;
}

FermionBlock noise(const FermionSpace& space, int columns, SolverPrecision precision) {
  FermionBlock block(space, columns, precision);
  fill_with_noise(block, CountedRandom(1, "test"), 0);
  return block;
}

double relative_distance(const FermionBlock& found, const FermionBlock& wanted) {
  const FermionBlock difference(wanted.space(), wanted.columns(), SolverPrecision::full);
  copy(found, difference);
  add(for_all_columns(-1), wanted, difference);
  return std::sqrt(std::ranges::max(squared_norms(difference)) /
                   std::ranges::max(squared_norms(wanted)));
}

CompressedModes modes_of(LinearOperator& n) {
  Checkpoint none;
  return compressed_low_modes(n, compression, none).modes;
}

TEST(Multigrid, TheCoarseOperatorIsTheFineOneOnEverySplit) {
  for (const Problem& problem : problems()) {
    SCOPED_TRACE(problem.description());
    DomainWallOperator d(problem.gauge_field(), problem.action);
    NormalOperator n(d.reduced());
    const BlockBasis basis(n.space(), compression.block, compression.basis);
    fill_with_noise(basis.vectors().front(), CountedRandom(2, "test"), 0);
    const CoarseExchange exchange(basis.coarse_lattice());
    const auto project = [&](const FermionBlock& v) {
      const CoarseVectors shares = basis.coarse_zeros(v.columns());
      basis.project(v, shares);
      return exchange.totals(shares);
    };

    const FermionBlock wanted = noise(n.space(), 3, SolverPrecision::half);
    const CoarseVectors c = project(wanted);
    basis.expand(c, wanted);
    n.apply(wanted, wanted);
    basis.expand(project(wanted), wanted);

    const CoarseVectors image = basis.coarse_zeros(3);
    GalerkinOperator(n, basis, [] {}).apply(c, image);
    const FermionBlock found(n.space(), 3, SolverPrecision::half);
    basis.expand(image, found);
    EXPECT_LT(relative_distance(found, wanted), 2e-3);
  }
}

// With Q = Σ u u† and u† N u = 1, Q N is a projector.
TEST(Multigrid, TheModesInvertTheOperatorAmongThemAndTravelWholeOnEverySplit) {
  for (const Problem& problem : problems()) {
    SCOPED_TRACE(problem.description());
    DomainWallOperator d(problem.gauge_field(), problem.action);
    NormalOperator n(d.reduced());
    const CompressedModes modes = modes_of(n);
    const SiteRecords records = to_records(modes);
    const CompressedModes arrived = modes_from_records(n.space(), compression, records);
    EXPECT_TRUE(std::ranges::equal(to_records(arrived).bytes(), records.bytes()));
    EXPECT_EQ(arrived.coarse.to_host(), modes.coarse.to_host());

    const FermionBlock once = noise(n.space(), 2, SolverPrecision::full);
    CompressedInverse(modes).apply(once, once, *n.workspace());
    const FermionBlock twice = n.workspace()->scratch_like(once);
    n.apply(once, twice);
    CompressedInverse(arrived).apply(twice, twice, *n.workspace());
    EXPECT_LT(relative_distance(twice, once), 2e-3);
  }
}

/// Checks the true residual, and returns the most iterations of a column.
int iterations_of(Inverter& inverter, LinearOperator& a, const FermionBlock& b) {
  constexpr double tolerance = 1e-10;
  const FermionBlock x(b.space(), b.columns(), SolverPrecision::full);
  const Iterations iterations =
      inverter.solve(b, x, {.tolerance = tolerance, .max_iterations = 3000});
  a.apply(x, x);
  EXPECT_LE(relative_distance(x, b), tolerance);
  return std::ranges::max(iterations);
}

/// It changes from call to call, which CG cannot bear.
class FicklePreconditioner final : public Preconditioner {
 public:
  void apply(const FermionBlock& /*r*/, const FermionBlock& z) override {
    fill_with_noise(z, CountedRandom(++calls_, "test"), 0);
  }

 private:
  int calls_ = 0;
};

class Methods : public testing::Test {
 protected:
  Problem problem = problems().back();
  DomainWallOperator d{problem.gauge_field(), problem.action};
  LinearOperator& a = d.reduced();
  FermionBlock b = noise(a.space(), max_batch, SolverPrecision::full);
  ConjugateGradient plain{a, SolverPrecision::single};
};

TEST_F(Methods, EachTakesFewerIterationsThanPlainCg) {
  const int usual = iterations_of(plain, a, b);
  BlockConjugateGradient block(a, plain);
  EXPECT_LT(iterations_of(block, a, b), usual);

  NormalOperator n(a);
  TwoLevelPreconditioner two_level(a, modes_of(n), 3);
  ConjugateGradient multigrid(a, SolverPrecision::half, &two_level);
  EXPECT_LT(iterations_of(multigrid, a, b), usual / 2);
  EXPECT_TRUE(multigrid.is_preconditioned());
}

TEST_F(Methods, BlockCgHandsOverColumnsThatAreEqualOrZero) {
  BlockConjugateGradient block(a, plain);
  copy(b.column(0), b.column(1));
  EXPECT_GT(iterations_of(block, a, b.columns(0, 3)), 0);
  b.column(0).set_zero();
  EXPECT_GT(iterations_of(block, a, b.columns(0, 3)), 0);
}

TEST_F(Methods, APreconditionerThatStallsIsGivenUp) {
  FicklePreconditioner fickle;
  ConjugateGradient cg(a, SolverPrecision::half, &fickle);
  EXPECT_GT(iterations_of(cg, a, b.column(0)), 0);
  EXPECT_FALSE(cg.is_preconditioned());
}

}  // namespace
}  // namespace modqcd::test
