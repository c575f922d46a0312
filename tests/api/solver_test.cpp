// The tests of the installed examples compare the solver's values with the cases'. These check that
// layouts, precisions and columns make no difference.

#include <modqcd/modqcd.h>

#include <cmath>
#include <complex>

#include "host_support.hpp"

namespace modqcd::api {
namespace {

constexpr Coordinate lattice{4, 2, 4, 6};

Action moebius() {
  return {0.4, 1.2, 2, {1.5, 1.4}, {0.5}};
}

/// Diagonal SU(3) matrices that vary with the site and the direction.
std::vector<std::complex<double>> links_on(const Layout& layout) {
  std::vector<std::complex<double>> links;
  for (const Coordinate& x : sites_in_order(layout)) {
    for (int mu = 0; mu < 4; ++mu) {
      const auto phase = std::polar(1.0, 0.3 * std::sin(x[0] + 2 * x[1] + 3 * x[2] + mu * x[3]));
      links.insert(links.end(), {phase, 0, 0, 0, 1, 0, 0, 0, std::conj(phase)});
    }
  }
  return links;
}

/// Unequal boxes, one of them empty, in no grid's order, with time fastest and even sites first.
Layout awkward_layout() {
  constexpr std::array first_slice{5, 0, 2, 2};
  constexpr std::array slices{1, 2, 0, 3};
  return {lattice,
          {0, 0, 0, first_slice.at(rank_in())},
          {4, 2, 4, slices.at(rank_in())},
          Sites::all,
          {3, 2, 1, 0},
          true};
}

TEST(Solver, AColumnOnAnAwkwardLayoutIsThatOfAPropagatorOnOneRank) {
  constexpr std::size_t spin = 2;
  constexpr std::size_t colour = 1;
  const auto in_column = [](const std::vector<double>& propagator, const Coordinate& x,
                            std::size_t i) {
    const std::size_t site = x[0] + 4 * (x[1] + 2 * (x[2] + 4 * x[3]));
    return propagator.at(288 * site + 2 * (((i / 6 * 4 + spin) * 3 + i / 2 % 3) * 3 + colour) +
                         i % 2);
  };
  const Layout whole{lattice, {}, lattice};
  std::vector<double> sources = labelled_field(whole, 288, 0);
  for (double& number : sources) number = static_cast<float>(std::sin(number));
  std::vector<double> propagator(sources.size());
  Solver alone(MPI_COMM_SELF, whole, Element::float64, links_on(whole), moebius(),
               {.tolerance = 1e-9});
  EXPECT_LE(alone.solve(RecordType::propagator(), sources, propagator).true_residual, 1e-9);

  const Layout layout = awkward_layout();
  std::vector<float> quark;
  std::vector<double> expected;
  for (const Coordinate& x : sites_in_order(layout)) {
    for (std::size_t i = 0; i < 24; ++i) {
      quark.push_back(static_cast<float>(in_column(sources, x, i)));
      expected.push_back(in_column(propagator, x, i));
    }
  }
  Solver together(MPI_COMM_WORLD, layout, Element::float64, links_on(layout), moebius());
  EXPECT_GT(together.solve(RecordType::fermion(Element::float32), quark, quark).iterations, 0);
  EXPECT_THAT(quark, testing::Pointwise(testing::DoubleNear(1e-6), expected));
}

TEST(Solver, WhatAnActionInCLeavesOutTakesItsDefault) {
  const Layout whole{lattice, {}, lattice};
  const auto links = links_on(whole);
  const std::vector<double> source = labelled_field(whole, 24, 0);
  std::vector<double> expected(source.size());
  Solver(MPI_COMM_SELF, whole, Element::float64, links, {0.4, 1.2, 2})
      .solve(RecordType::fermion(), source, expected);

  modqcd_layout layout{};
  std::ranges::copy(lattice, layout.lattice);
  std::ranges::copy(lattice, layout.extents);
  modqcd_action action{};
  action.mass = 0.4;
  action.m5 = 1.2;
  action.ls = 2;
  modqcd_solver* solver = nullptr;
  ASSERT_EQ(modqcd_solver_create(MPI_COMM_SELF, &layout, MODQCD_FLOAT64, links.data(),
                                 ConstBuffer(links).bytes, &action, nullptr, &solver),
            MODQCD_OK);
  std::vector<double> quark(source.size());
  EXPECT_EQ(modqcd_solve(solver, {MODQCD_FERMION, MODQCD_FLOAT64, 0}, source.data(), quark.data(),
                         ConstBuffer(source).bytes, nullptr),
            MODQCD_OK);
  modqcd_solver_free(solver);
  EXPECT_EQ(quark, expected);
}

// On unit links, D takes a constant to mass times itself, whatever the anisotropy and csw.
TEST(Solver, TakesACloverActionInBothLanguages) {
  const Layout whole{lattice, {}, lattice};
  const std::vector<double> source = labelled_field(whole, 24, 0);
  const auto solved = [&](const Action& action, const auto& links, std::vector<double> field) {
    Solver(MPI_COMM_SELF, whole, Element::float64, links, action, {.tolerance = 1e-11})
        .solve(RecordType::fermion(), field, field);
    return field;
  };
  Action periodic = Action::clover(0.5, 1.3, {.xi_0 = 2, .nu = 1.1, .csw_time = 0.9});
  periodic.boundary.back() = 1;
  std::vector<std::complex<double>> unit_links;
  for (std::size_t link = 0; link < 4 * whole.local_sites(); ++link) {
    unit_links.insert(unit_links.end(), {1, 0, 0, 0, 1, 0, 0, 0, 1});
  }
  EXPECT_THAT(solved(periodic, unit_links, std::vector(source.size(), 1.0)),
              testing::Each(testing::DoubleNear(2, 1e-9)));

  const auto links = links_on(whole);
  modqcd_layout layout{};
  std::ranges::copy(lattice, layout.lattice);
  std::ranges::copy(lattice, layout.extents);
  modqcd_action action = modqcd_clover(0.5, 1.3);
  action.xi_0 = 2;
  action.nu = 1.1;
  action.csw_time = 0.9;
  modqcd_solver_options options{};
  options.tolerance = 1e-11;
  modqcd_solver* solver = nullptr;
  ASSERT_EQ(modqcd_solver_create(MPI_COMM_SELF, &layout, MODQCD_FLOAT64, links.data(),
                                 ConstBuffer(links).bytes, &action, &options, &solver),
            MODQCD_OK);
  std::vector<double> quark(source.size());
  EXPECT_EQ(modqcd_solve(solver, {MODQCD_FERMION, MODQCD_FLOAT64, 0}, source.data(), quark.data(),
                         ConstBuffer(source).bytes, nullptr),
            MODQCD_OK);
  modqcd_solver_free(solver);
  EXPECT_EQ(quark, solved(Action::clover(0.5, 1.3, {2, 1.1, 0.9}), links, source));
  EXPECT_NE(quark, solved(Action::clover(0.5, 1.3, {2, 1.1, 0}), links, source));
}

// On unit links each column gives a twelfth of the pion of tests/cases/heavy-2x2x2x128.
TEST(Solver, GivesTheTailOfAHeavyQuark) {
  const Layout whole{{2, 2, 2, 128}, {}, {2, 2, 2, 128}};
  constexpr std::size_t slice = std::size_t{8} * 24;
  std::vector<std::complex<double>> links;
  for (int link = 0; link < 4 * 8 * 128; ++link)
    links.insert(links.end(), {1, 0, 0, 0, 1, 0, 0, 0, 1});
  std::vector<double> quark(128 * slice);
  quark.front() = 1;
  Solver(MPI_COMM_SELF, whole, Element::float64, links, {0.8, 1.0, 4})
      .solve(RecordType::fermion(), quark, quark);
  double pion = 0;
  for (std::size_t i = 64 * slice; i < 65 * slice; ++i) pion += 12 * quark[i] * quark[i];
  EXPECT_NEAR(pion / 1.531096620888427e-38, 1, 1e-4);
}

TEST(Solver, NamesWhatIsWrongOnAllRanks) {
  const Layout layout = awkward_layout();
  auto links = links_on(layout);
  const auto refusal = [&](const Action& action, const SolverOptions& options = {}) {
    std::vector<double> field = labelled_field(layout, 24, 0);
    return error_of([&] {
      Solver(MPI_COMM_WORLD, layout, Element::float64, links, action, options)
          .solve(RecordType::fermion(), field, field);
    });
  };
  EXPECT_THAT(refusal({0.1, 1.8, 3}), HasSubstr("even ls"));
  EXPECT_THAT(refusal({0.1, 1.8, 4, {1, 1}}), HasSubstr("one for each slice"));
  EXPECT_THAT(refusal(moebius(), {.max_iterations = 2}), HasSubstr("iterations"));
  EXPECT_THAT(refusal(moebius(), {.tolerance = -1}), HasSubstr("tolerance"));
  EXPECT_THAT(refusal({std::nan(""), 1.8, 4}), HasSubstr("finite"));
  EXPECT_THAT(refusal({.ls = 2, .csw = 1}), HasSubstr("clover kind"));
  EXPECT_THAT(refusal({.ls = 2, .kind = ActionKind::clover}), HasSubstr("no fifth dimension"));
  EXPECT_THAT(refusal(Action::clover(0.1, 1, {.xi_0 = 2})), HasSubstr("positive xi_0 and nu"));
  EXPECT_THAT(refusal({.ls = 2, .reserved{1}}), HasSubstr("reserved part of the action"));
  EXPECT_THAT(refusal(moebius(), {.reserved{1}}), HasSubstr("reserved part of the solver"));
  if (rank_in() == 3) links.back() = 2;
  EXPECT_THAT(refusal(moebius()), HasSubstr("link"));
}

}  // namespace
}  // namespace modqcd::api
