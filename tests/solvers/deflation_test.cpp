#include "solvers/deflation.hpp"

#include <gtest/gtest.h>

#include <ctime>
#include <iostream>
#include <optional>
#include <utility>

#include "fields/columns.hpp"
#include "fields/field_records.hpp"
#include "io/fields/gauge_file.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"
#include "solvers/propagator_solver.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

constexpr int columns = 4;
constexpr int mode_count = 48;
constexpr double tolerance = 1e-8;

/// Prints the processor time since the last call, from which the docs' break-even point follows.
void report(const std::string& what) {
  static std::clock_t last = 0;
  const std::clock_t now = std::clock();
  std::cout << what << ": " << static_cast<double>(now - std::exchange(last, now)) / CLOCKS_PER_SEC
            << " s\n";
}

TEST(Deflation, AtLeastHalvesTheIterationsOfALightQuark) {
  const Lattice lattice = all_splits({8, 8, 8, 16}).front();
  const GaugeField links(lattice);
  copy_from_records(links, io::read_gauge_file(MODQCD_THERMALISED_FIELD, lattice).links);
  links.exchange_halo();
  const auto action = QuarkAction::moebius(0.005, 1.8, 8, 1.5, 0.5);
  SolveRequest request{
      .columns = columns,
      .make_source = [](int column, const FermionField& eta) { set_point_source(eta, {}, column); },
      .take_quark = {}};
  const auto iterations = [&](const std::string& what, SolverPrecision precision,
                              std::optional<double> wall_weight = {}) {
    PropagatorSolver solver(
        links, action,
        {.tolerance = tolerance, .precision = precision, .wall_weight = wall_weight});
    int sum = 0;
    for (const SolveRecord& column : solver.solve(request).columns) {
      EXPECT_LE(column.true_residual, tolerance);
      sum += column.iterations;
    }
    report(what + ", " + std::to_string(sum / columns) + " iterations");
    return sum;
  };
  report("reading");
  const int plain = iterations("plain", SolverPrecision::single);
  // Deflated solves have no wall weight, so this is the solve that a guess shortens.
  const int unweighted = iterations("plain, with the wall weight 1", SolverPrecision::single, 1);

  DomainWallOperator d(links, action);
  NormalOperator normal(d.reduced());
  LanczosOutcome outcome = lowest_eigenpairs(normal, {.count = mode_count});
  report("Lanczos, " + std::to_string(outcome.applications) + " applications");
  const auto modes = weighted_modes(std::move(outcome.pairs));

  request.guesses = starting_guesses(links, action, modes, columns, request.make_source);
  EXPECT_LE(2 * iterations("from guesses", SolverPrecision::single), unweighted);
  request.modes = modes;
  EXPECT_LE(2 * iterations("deflated twice, in half precision", SolverPrecision::half), plain);
}

}  // namespace
}  // namespace modqcd::test
