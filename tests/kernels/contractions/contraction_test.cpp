#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "fields/columns.hpp"
#include "kernels/contractions/meson.hpp"
#include "kernels/contractions/slice_sums.hpp"
#include "support/reference_measurements.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using reference::relative_distance;
using Correlators = std::vector<reference::Complex>;
using PairNames = std::vector<std::array<std::string, 2>>;

const reference::Torus torus{{4, 2, 6, 5}};

PairNames all_pairs() {
  PairNames names;
  for (int n = 0; n < numbered_gammas * numbered_gammas; ++n) {
    names.push_back(
        {numbered_gamma_name(n / numbered_gammas), numbered_gamma_name(n % numbered_gammas)});
  }
  return names;
}

/// The 33 with n² ≤ 4.
std::vector<Momentum> low_momenta() {
  std::vector<Momentum> momenta;
  for (int n = 0; n < 125; ++n) {
    const Momentum p{n % 5 - 2, n / 5 % 5 - 2, n / 25 - 2};
    if (p[0] * p[0] + p[1] * p[1] + p[2] * p[2] <= 4) momenta.push_back(p);
  }
  return momenta;
}

struct Quarks {
  reference::Torus on;
  reference::Propagator first = reference::random_propagator(on, 1);
  reference::Propagator second = reference::random_propagator(on, 2);

  [[nodiscard]] Correlators contracted(const Lattice& lattice, const PairNames& names,
                                       const Projection& projection) const {
    std::vector<GammaPair> pairs;
    for (const auto& [sink, source] : names) {
      pairs.push_back({parse_gamma(sink).value(), parse_gamma(source).value()});
    }
    // Halos of different depths must not matter.
    const PropagatorField with_halo(lattice, 1);
    scatter(with_halo, second);
    return meson_correlators(scattered<PropagatorField>(lattice, first), with_halo, pairs,
                             projection);
  }

  void expect_reference_values(const PairNames& names, const Projection& projection) const {
    Correlators expected;
    for (const auto& [sink, source] : names) {
      const auto density = reference::meson_density(first, second, reference::gamma_product(sink),
                                                    reference::gamma_product(source));
      for (const Momentum& p : projection.momenta) {
        const Correlators one = reference::correlator(on, density, p, projection.origin);
        expected.insert(expected.end(), one.begin(), one.end());
      }
    }
    for (const Lattice& lattice : all_splits(on.extents)) {
      EXPECT_LT(relative_distance(contracted(lattice, names, projection), expected), 1e-13)
          << describe(lattice);
    }
  }
};

TEST(Meson, AllPairsAndMomentaMatchTheReference) {
  Quarks{torus}.expect_reference_values(all_pairs(), {low_momenta(), {1, 1, 4, 3}});
}

TEST(Meson, ThePionAloneMatchesTheReference) {
  Quarks{torus}.expect_reference_values({{"g5", "g5"}}, {});
}

TEST(Meson, PairsAndMomentaMayRepeatAndComeInAnyOrder) {
  Quarks{torus}.expect_reference_values(
      {{"gtg5", "g5"}, {"gx", "gy"}, {"g5gt", "g5"}, {"1", "gzgx"}, {"gtg5", "g5"}},
      {{{0, 0, -1}, {1, 0, 2}, {0, 0, 1}, {1, 0, 2}, {-9, 3, 14}}, {3, 0, 5, 4}});
}

TEST(Meson, AnyBatchSizeGivesTheSameSums) {
  for (const std::size_t bytes : {1, 5000}) {
    Quarks{torus}.expect_reference_values({{"gx", "gx"}, {"gt", "g5"}},
                                          {{{0, 0, 0}, {1, 1, -2}}, {2, 1, 0, 1}, bytes});
  }
}

TEST(Meson, SlicesMayHaveMoreSitesThanAGpuTeamHasThreads) {
  Quarks{{{10, 6, 10, 2}}}.expect_reference_values({{"gx", "gz"}}, {low_momenta(), {7, 1, 2, 1}});
}

TEST(Meson, IsGaugeInvariant) {
  const Lattice lattice = all_splits(torus.extents).back();
  const Projection projection{{{0, 0, 0}, {1, 0, -1}}, {1, 0, 2, 3}};
  const Quarks quarks{torus};
  const auto rotation = reference::random_rotation(torus, 3);
  const int source = torus.index(projection.origin);
  const Quarks rotated{torus, reference::rotated(rotation, source, quarks.first),
                       reference::rotated(rotation, source, quarks.second)};
  EXPECT_LT(relative_distance(rotated.contracted(lattice, all_pairs(), projection),
                              quarks.contracted(lattice, all_pairs(), projection)),
            1e-13);
}

TEST(SliceNorms, AreThePionAtRest) {
  const reference::Propagator quark = reference::random_propagator(torus, 4);
  const auto density =
      reference::meson_density(quark, quark, reference::gamma5(), reference::gamma5());
  const Correlators expected = reference::correlator(torus, density, {}, {0, 0, 0, 2});
  for (const Lattice& lattice : all_splits(torus.extents)) {
    const std::vector<double> norms = slice_norms(scattered<PropagatorField>(lattice, quark), 2);
    EXPECT_LT(relative_distance(Correlators(norms.begin(), norms.end()), expected), 1e-14)
        << describe(lattice);
  }
}

/// Σ_x exp(-i p·(x - x0)) matrix(x) on the slice k steps after x0.
template <class Function>
Eigen::MatrixXcd slice_sum(const Momentum& p, const Coordinate& origin, int k,
                           const Function& matrix) {
  const PlaneWave phase{{-1.0 * p[0], -1.0 * p[1], -1.0 * p[2], 0}, origin, torus.extents};
  Eigen::MatrixXcd sum = Eigen::MatrixXcd::Zero(12, 12);
  for (int site = 0; site < torus.volume(); ++site) {
    if (torus.point(site)[3] == (origin[3] + k) % torus.extents[3]) {
      sum += phase(torus.point(site)) * matrix(site);
    }
  }
  return sum;
}

TEST(WallSink, IsTheSumOverEachSlice) {
  const reference::Propagator quark = reference::random_propagator(torus, 7);
  const Momentum p{1, 0, -2};
  for (const Lattice& lattice : all_splits(torus.extents)) {
    const auto sums = gathered<reference::Propagator>(
        wall_sink(scattered<PropagatorField>(lattice, quark), p, {1, 1, 2, 3}));
    for (int t = 0; t < torus.extents[3]; ++t) {
      const auto expected =
          slice_sum(p, {1, 1, 2, 0}, t, [&](int site) { return reference::dense(quark, site); });
      EXPECT_LT((reference::dense(sums, t) - expected).norm(), 1e-13 * expected.norm());
    }
  }
}

TEST(TwoPion, MatchesDenseMatricesAndIsGaugeInvariant) {
  const Quarks quarks{torus};
  const Projection projection{{{0, 0, 0}, {1, 1, -1}}, {1, 0, 2, 3}};
  Correlators direct;
  Correlators crossed;
  for (const Momentum& p : projection.momenta) {
    for (int k = 0; k < torus.extents[3]; ++k) {
      const auto m = [&](const auto& left, const auto& right, int sign) {
        return slice_sum({sign * p[0], sign * p[1], sign * p[2]}, projection.origin, k, [&](int x) {
          return reference::dense(left, x).adjoint().lazyProduct(reference::dense(right, x)).eval();
        });
      };
      direct.push_back(m(quarks.first, quarks.first, 1).trace() *
                       m(quarks.second, quarks.second, -1).trace());
      crossed.push_back(m(quarks.first, quarks.second, 1)
                            .lazyProduct(m(quarks.second, quarks.first, -1))
                            .trace());
    }
  }
  const auto rotation = reference::random_rotation(torus, 3);
  const Quarks rotated{torus, reference::rotated(rotation, 5, quarks.first),
                       reference::rotated(rotation, 9, quarks.second)};
  for (const Lattice& lattice : all_splits(torus.extents)) {
    for (const Quarks* pair : {&quarks, &rotated}) {
      const auto diagrams =
          two_pion_diagrams(scattered<PropagatorField>(lattice, pair->first),
                            scattered<PropagatorField>(lattice, pair->second), projection);
      EXPECT_LT(relative_distance(diagrams.direct, direct), 1e-13) << describe(lattice);
      EXPECT_LT(relative_distance(diagrams.crossed, crossed), 1e-13) << describe(lattice);
    }
  }
}

TEST(Columns, GammasMultiplyFromBothSides) {
  const reference::Propagator quark = reference::random_propagator(torus, 8);
  const auto field = scattered<PropagatorField>(all_splits(torus.extents).back(), quark);
  const auto found =
      gathered<reference::Propagator>(between_gammas(gamma_x, field, gamma_y * gamma_t));
  EXPECT_LT(relative_distance(
                reference::meson_density(found, quark, reference::gamma5(), reference::gamma5()),
                reference::meson_density(quark, quark, reference::gamma_product("g5gx"),
                                         reference::gamma_product("gygtg5"))),
            1e-14);
}

TEST(Columns, APointSourceReplacesWhatWasThere) {
  const Coordinate position{3, 0, 4, 2};
  for (const Lattice& lattice : all_splits(torus.extents)) {
    const auto source = scattered<FermionField>(lattice, reference::random_fermion(torus, 5));
    set_point_source(source, position, 7);
    EXPECT_TRUE(gathered<reference::Fermion>(source) ==
                reference::point_source(torus, position, 2, 1))
        << describe(lattice);
  }
}

TEST(Columns, AreNumberedBySourceSpinThenColour) {
  const Lattice lattice = all_splits(torus.extents).back();
  const reference::Propagator whole = reference::random_propagator(torus, 6);
  const auto original = scattered<PropagatorField>(lattice, whole);
  const PropagatorField rebuilt(lattice);
  const FermionField quark(lattice, 1);
  for (int column = 0; column < 12; ++column) {
    reference::Fermion expected(torus.volume());
    for (int site = 0; site < torus.volume(); ++site) {
      for (int row = 0; row < 12; ++row) {
        expected[site](row / 3, row % 3) = whole[site][row / 3][column / 3](row % 3, column % 3);
      }
    }
    load_column(original, column, quark);
    EXPECT_TRUE(gathered<reference::Fermion>(quark) == expected) << column;
    store_column(rebuilt, column, quark);
  }
  EXPECT_TRUE(gathered<reference::Propagator>(rebuilt) == whole);
}

}  // namespace
}  // namespace modqcd::test
