#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "solvers/dirac_check.hpp"
#include "solvers/problem.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using dirac::Operator;
using reference::Fermion5D;

constexpr std::array all_operators{Operator::dirac, Operator::schur, Operator::schur_adjoint,
                                   Operator::normal};

Fermion5D apply_reference(Operator which, const Problem& problem, const Fermion5D& psi) {
  const reference::MoebiusOperator d = problem.reference_operator();
  if (which == Operator::dirac) return d.apply(psi);
  if (which == Operator::schur) return d.apply_schur(psi);
  return d.apply_schur_adjoint(which == Operator::normal ? d.apply_schur(psi) : psi);
}

Fermion5D random_input(const Problem& problem, unsigned seed) {
  return reference::random_fermion_5d(problem.torus, problem.action.ls(), seed);
}

class OperatorIn : public testing::TestWithParam<SolverPrecision> {
 protected:
  /// About ten times the rounding of the stored numbers; more in double, for the reference's own.
  static double tolerance() {
    if (GetParam() == SolverPrecision::half) return 3e-4;
    return GetParam() == SolverPrecision::single ? 1e-6 : 1e-14;
  }

  static std::vector<Fermion5D> apply_all(Operator which, const Problem& problem,
                                          const std::vector<Fermion5D>& inputs) {
    std::vector<dirac::Slices> fields(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      for (const reference::Fermion& slice : inputs[i]) {
        fields[i].push_back(scattered<FermionField>(problem.lattice, slice));
      }
    }
    std::vector<Fermion5D> outputs;
    for (const dirac::Slices& slices :
         dirac::apply_for_check(which, GetParam(), problem.gauge_field(), problem.action, fields)) {
      outputs.emplace_back();
      for (const FermionField& slice : slices) {
        outputs.back().push_back(gathered<reference::Fermion>(slice));
      }
    }
    return outputs;
  }

  static Fermion5D apply(Operator which, const Problem& problem, const Fermion5D& input) {
    return apply_all(which, problem, {input}).at(0);
  }

  static void expect_reference_values(const Problem& problem) {
    const Fermion5D psi = random_input(problem, 2);
    for (const Operator which : all_operators) {
      EXPECT_LT(reference::relative_distance(apply(which, problem, psi),
                                             apply_reference(which, problem, psi)),
                tolerance())
          << "operator " << static_cast<int>(which) << ", " << problem.description();
    }
  }
};

TEST_P(OperatorIn, MatchesTheReferenceOnEverySplit) {
  for (const Lattice& lattice : solver_lattices()) expect_reference_values({lattice, irregular(4)});
}

TEST_P(OperatorIn, MatchesTheReferenceForAnyEvenLs) {
  for (const int ls : {2, 6, 8, 10, 12, 14, 24, 34}) {
    expect_reference_values({small_lattice(), irregular(ls)});
  }
}

TEST_P(OperatorIn, MatchesTheReferenceForShamirAndMoebius) {
  expect_reference_values({small_lattice(), shamir(8)});
  expect_reference_values({small_lattice(), moebius(6)});
}

TEST_P(OperatorIn, UsesTheLinksAsStored) {
  Problem problem{small_lattice(), moebius(4)};
  problem.links = rounded_to_single(problem.links);
  expect_reference_values(problem);
}

TEST_P(OperatorIn, KeepsTheColumnsOfABatchApart) {
  const Problem problem{small_lattice(), irregular(6)};
  std::vector<Fermion5D> inputs;
  std::vector<Fermion5D> expected;
  for (const std::size_t columns : {2, 5, 12}) {
    while (inputs.size() < columns) {
      inputs.push_back(random_input(problem, inputs.size()));
      expected.push_back(apply_reference(Operator::normal, problem, inputs.back()));
    }
    const std::vector<Fermion5D> outputs = apply_all(Operator::normal, problem, inputs);
    for (std::size_t i = 0; i < columns; ++i) {
      EXPECT_LT(reference::relative_distance(outputs.at(i), expected[i]), tolerance())
          << "column " << i << " of " << columns;
    }
  }
}

TEST_P(OperatorIn, HasTheRightAdjoint) {
  const Problem problem{small_lattice(), irregular(6)};
  const Fermion5D psi = random_input(problem, 3);
  // A left vector along M ψ keeps the products large, so that the comparison is a sharp one.
  const Fermion5D image = apply(Operator::schur, problem, psi);
  const reference::Complex forward = reference::dot(image, image);
  const reference::Complex backward =
      reference::dot(apply(Operator::schur_adjoint, problem, image), psi);
  EXPECT_LT(std::abs(backward / forward - 1.0), tolerance());
}

TEST_P(OperatorIn, IsGaugeCovariant) {
  const Problem problem{small_lattice(), irregular(6)};
  const auto rotation = reference::random_rotation(problem.torus, 4);
  Problem rotated = problem;
  rotated.links = reference::rotated(problem.torus, rotation, problem.links);
  const Fermion5D psi = random_input(problem, 5);
  for (const Operator which : all_operators) {
    EXPECT_LT(
        reference::relative_distance(apply(which, rotated, reference::rotated(rotation, psi)),
                                     reference::rotated(rotation, apply(which, problem, psi))),
        tolerance())
        << "operator " << static_cast<int>(which);
  }
}

INSTANTIATE_TEST_SUITE_P(Precision, OperatorIn,
                         testing::Values(SolverPrecision::half, SolverPrecision::single,
                                         SolverPrecision::full),
                         [](const auto& test) {
                           return std::string(
                               solver_precision_names.at(static_cast<std::size_t>(test.param)));
                         });

}  // namespace
}  // namespace modqcd::test
