#include <gtest/gtest.h>

#include <iostream>
#include <vector>

#include "fields/columns.hpp"
#include "fields/field_records.hpp"
#include "io/fields/gauge_file.hpp"
#include "solvers/propagator_solver.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

constexpr int columns = 4;
constexpr double tolerance = 1e-8;

GaugeField thermalised_field() {
  const Lattice lattice = all_splits({8, 8, 8, 16}).front();
  GaugeField links(lattice);
  copy_from_records(links, io::read_gauge_file(MODQCD_THERMALISED_FIELD, lattice).links);
  return links;
}

std::vector<SolveRecord> solve(const GaugeField& links, SolverPrecision precision) {
  PropagatorSolver solver(links, QuarkAction::moebius(0.005, 1.8, 12, 1.5, 0.5),
                          {.tolerance = tolerance, .precision = precision, .batch = columns});
  const SolveRequest request{
      .columns = columns,
      .make_source = [](int column, const FermionField& eta) { set_point_source(eta, {}, column); },
      .take_quark = [](int, const FermionField&) {}};
  return solver.solve(request).columns;
}

TEST(LightQuark, HalfPrecisionTakesAtMost15PercentMoreIterationsThanDouble) {
  const GaugeField links = thermalised_field();
  testing::internal::CaptureStderr();
  const auto half = solve(links, SolverPrecision::half);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << "it must not fall back to single";
  const auto full = solve(links, SolverPrecision::full);

  for (int column = 0; column < columns; ++column) {
    std::cout << "column " << column << ": " << half.at(column).iterations
              << " iterations in half, " << full.at(column).iterations << " in double\n";
    EXPECT_LE(half.at(column).true_residual, tolerance);
    EXPECT_LE(half.at(column).iterations, 1.15 * full.at(column).iterations);
  }
}

}  // namespace
}  // namespace modqcd::test
