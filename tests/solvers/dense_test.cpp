// The solvers know nothing of the Dirac operator: here they work on a dense matrix.
#include <gtest/gtest.h>

#include <Eigen/Core>

#include "comm/launch/own_program.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "solvers/conjugate_gradient.hpp"
#include "solvers/deflation.hpp"

namespace modqcd::test {
namespace {

using Eigen::MatrixXcd;
using Eigen::VectorXcd;

VectorXcd numbers_of(const FermionBlock& column) {
  const SiteRecords records = to_records({&column, 1});
  const auto numbers = records.as<std::complex<double>>();
  return VectorXcd::Map(numbers.data(), std::ssize(numbers));
}

class DenseOperator final : public LinearOperator {
 public:
  DenseOperator(const FermionSpace& space, MatrixXcd matrix)
      : LinearOperator(space), matrix_(std::move(matrix)) {}

  void apply(const FermionBlock& in, const FermionBlock& out, const Update& update) override {
    multiply(matrix_, in, out, update);
  }
  void apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                     const Update& update) override {
    multiply(matrix_.adjoint(), in, out, update);
  }

 private:
  void multiply(const MatrixXcd& m, const FermionBlock& in, const FermionBlock& out,
                const Update& update) const {
    const FermionBlock product = workspace()->scratch_like(in);
    for (int i = 0; i < in.columns(); ++i) {
      const FermionBlock column = product.column(i);
      SiteRecords records = to_records({&column, 1});
      VectorXcd::Map(records.as<std::complex<double>>().data(), m.rows()) =
          m.lazyProduct(numbers_of(in.column(i)));
      copy_from_records({&column, 1}, records);
    }
    update.carry_out(product, out);
  }

  MatrixXcd matrix_;
};

class DenseSystem : public testing::Test {
 protected:
  static constexpr int size = 192;  ///< two slices of the odd sites of 2⁴

  /// Eight small ones, and the rest from 1 to 2.
  static double singular_value(int i) { return i < 8 ? 0.01 * (i + 1) : 1 + 1.0 * i / size; }

  /// Those singular values between two unitary matrices that have no zeros.
  static MatrixXcd make_matrix() {
    const auto reflection = [](double turn) {
      VectorXcd v(size);
      for (int i = 0; i < size; ++i) v(i) = std::polar(1 / std::sqrt(size), turn * i * i);
      return MatrixXcd(MatrixXcd::Identity(size, size) - 2 * v.lazyProduct(v.adjoint()));
    };
    MatrixXcd left = reflection(0.7);
    for (int i = 0; i < size; ++i) left.col(i) *= singular_value(i);
    return left.lazyProduct(reflection(1.9));
  }

  void SetUp() override { fill_with_noise(b, CountedRandom(1, "dense"), 0); }

  /// Returns the iterations.
  int expect_solved(Inverter& inverter) const {
    const FermionBlock x(space, b.columns(), SolverPrecision::full);
    const Iterations iterations = inverter.solve(b, x, {.tolerance = 1e-10});
    for (int i = 0; i < b.columns(); ++i) {
      const VectorXcd source = numbers_of(b.column(i));
      EXPECT_LE((matrix.lazyProduct(numbers_of(x.column(i))) - source).norm(),
                1e-10 * source.norm());
    }
    return iterations.front();
  }

  FermionSpace space = FermionSpace({comm::this_rank_alone(), {{2, 2, 2, 2}}}, 2).on(Parity::odd);
  MatrixXcd matrix = make_matrix();
  DenseOperator a{space, matrix};
  FermionBlock b{space, 2, SolverPrecision::full};
};

TEST_F(DenseSystem, IsSolvedByConjugateGradientsInEachPrecision) {
  for (const auto inner : {SolverPrecision::half, SolverPrecision::single, SolverPrecision::full}) {
    ConjugateGradient cg(a, inner);
    expect_solved(cg);
  }
}

TEST_F(DenseSystem, GivesItsSingularValuesToLanczosAndIsDeflatedByThem) {
  NormalOperator normal(a);
  LanczosOutcome outcome = lowest_eigenpairs(normal, {.count = 8});
  for (int i = 0; i < 8; ++i) {
    EXPECT_NEAR(std::sqrt(outcome.pairs.values.at(i)) / singular_value(i), 1, 1e-6);
  }

  const auto modes = weighted_modes(std::move(outcome.pairs));
  ConjugateGradient cg(a, SolverPrecision::single);
  LowModeGuesser guesser(a, modes);
  DeflatedInverter deflated(guesser, cg);
  EXPECT_LT(2 * expect_solved(deflated), expect_solved(cg));
}

}  // namespace
}  // namespace modqcd::test
