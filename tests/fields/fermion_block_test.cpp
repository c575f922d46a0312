#include "fields/five_dim/fermion_block.hpp"

#include <gtest/gtest.h>

#include <random>

#include "comm/launch/own_program.hpp"
#include "fields/five_dim/block_algebra.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using Numbers = std::vector<std::complex<double>>;

constexpr int ls = 6;
constexpr Coordinate extents{6, 2, 4, 24};
constexpr std::array methods{ProductMethod::loops, ProductMethod::blas};

FermionSpace all_sites(const TypicalBlock& typical = {}) {
  const comm::Communicator ranks = all_splits(extents).front().communicator;
  return {{ranks, {extents, {1, 1, 1, ranks.size()}}}, ls, typical};
}

/// One block of several columns, and then single ones.
std::vector<FermionBlock> random_blocks(int columns, unsigned seed,
                                        const FermionSpace& space = all_sites()) {
  std::vector<FermionBlock> blocks = single_columns(space, columns - 2, SolverPrecision::single);
  blocks.front() = {space, 3, SolverPrecision::single};
  SiteRecords records = to_records(blocks, RecordPrecision::single);
  std::mt19937 engine(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (float& x : records.as<float>()) x = uniform(engine);
  copy_from_records(blocks, records);
  return blocks;
}

/// By column.
std::vector<Numbers> on_host(Blocks blocks) {
  std::vector<Numbers> copies;
  for (const FermionBlock& block : blocks) {
    for (int i = 0; i < block.columns(); ++i) {
      const FermionBlock column = block.column(i);
      const SiteRecords records = to_records({&column, 1});
      const auto numbers = records.as<std::complex<double>>();
      copies.emplace_back(numbers.begin(), numbers.end());
    }
  }
  return copies;
}

Coefficients some_coefficients(int count) {
  Coefficients c;
  for (int i = 0; i < count; ++i) c.push_back(std::polar(1.0, 1.0 * i * i));
  return c;
}

/// The largest error of found_j = start_j + Σ_i in_i c(i, j).
double error_of(const std::vector<Numbers>& found, const std::vector<Numbers>& start,
                const std::vector<Numbers>& in, const Coefficients& c) {
  double largest = 0;
  for (std::size_t j = 0; j < start.size(); ++j) {
    for (std::size_t row = 0; row < start[j].size(); ++row) {
      std::complex<double> sum = start[j][row] - found[j][row];
      for (std::size_t i = 0; i < in.size(); ++i) sum += in[i][row] * c[j * in.size() + i];
      largest = std::max(largest, std::abs(sum));
    }
  }
  return largest;
}

TEST(FermionBlocks, InnerProductsAreSummedInDoublePrecisionOverAllRanks) {
  const FermionSpace space = all_sites().on(Parity::odd);
  const auto left = random_blocks(7, 1, space);
  const auto right = random_blocks(5, 2, space);
  const auto a = on_host(left);
  const auto b = on_host(right);
  for (const ProductMethod method : methods) {
    const Coefficients found = inner_products(left, right, method);
    ASSERT_EQ(found.size(), 35);
    for (std::size_t entry = 0; entry < found.size(); ++entry) {
      std::complex<double> sum = 0;
      for (std::size_t row = 0; row < a.front().size(); ++row) {
        sum += conj(a[entry % 7][row]) * b[entry / 7][row];
      }
      EXPECT_LT(std::abs(found[entry] - sum * static_cast<double>(space.ranks().size())), 1e-10);
    }
  }
}

TEST(FermionBlocks, CombinationsAreAdded) {
  const auto in = random_blocks(7, 1);
  const Coefficients c = some_coefficients(7 * 5);
  for (const ProductMethod method : methods) {
    const auto out = random_blocks(5, 2);
    const auto start = on_host(out);
    add_combinations(in, c, out, method);
    EXPECT_LT(error_of(on_host(out), start, on_host(in), c), 5e-6);
  }
}

TEST(FermionBlocks, RecombiningChangesOnlyTheFirst) {
  const auto v = random_blocks(7, 1);
  const auto before = on_host(v);
  const Coefficients c = some_coefficients(7 * 5);
  recombine(v, c);
  const auto after = on_host(v);
  EXPECT_LT(error_of(after, std::vector(5, Numbers(before[0].size())), before, c), 5e-6);
  EXPECT_EQ(after[5], before[5]);
}

TEST(FermionBlocks, AreCopiedBetweenPrecisionsAndOrdersOfSites) {
  const Lattice alone{comm::this_rank_alone(), {{16, 12, 12, 4}}};
  const FermionSpace space(alone, 4);
  const FermionSpace other(alone, 4, {max_batch, SolverPrecision::full});
  ASSERT_NE(space, other);
  const auto original = random_blocks(3, 1, space.on(Parity::even));
  const FermionBlock exact(other.on(Parity::even), 3, SolverPrecision::full);
  copy(original.front(), exact);
  EXPECT_TRUE(on_host({&exact, 1}) == on_host(original));

  const FermionBlock rounded(space.on(Parity::even), 3, SolverPrecision::half);
  copy(exact, rounded);
  const PerColumn size = squared_norms(exact);
  add(for_all_columns(-1), rounded, exact);
  EXPECT_LT(squared_norms(exact)[2], 1e-8 * size[2]);
}

TEST(FermionBlocks, NoiseDoesNotDependOnTheLayout) {
  const FermionBlock split(all_sites().on(Parity::odd), 2, SolverPrecision::full);
  const CountedRandom random(3, "a test");
  fill_with_noise(split, random, 10);
  const Numbers own = on_host({&split, 1}).at(1);
  const auto first = static_cast<SiteIndex>(own.size()) * split.space().ranks().rank();
  for (SiteIndex i = 0; i < std::ssize(own); ++i) ASSERT_EQ(own[i], random.z2(11, first + i)) << i;
}

TEST(FermionBlocks, AreScaledAndMeasuredByTimeSlice) {
  const FermionBlock block(all_sites(), 2, SolverPrecision::full);
  fill_with_noise(block, CountedRandom(3, "a test"), 0);
  PerTimeSlice factors;
  for (int t = 0; t < extents[time_direction]; ++t) factors.push_back({1.0 * t, 1.0 / (t + 1)});
  scale_by_time(factors, block);
  const PerTimeSlice norms = squared_norms_by_time(block);
  const double numbers = block.space().dimension() / extents[time_direction];
  for (int t = 0; t < extents[time_direction]; ++t) {
    EXPECT_NEAR(norms.at(t)[0] / numbers, t * t, 1e-10);
    EXPECT_NEAR(norms.at(t)[1] / numbers * (t + 1) * (t + 1), 1, 1e-12);
  }
}

TEST(Workspace, LendsMemoryAgainOnlyWhenItHasComeBack) {
  Workspace workspace;
  const FermionSpace space = all_sites().on(Parity::odd);
  std::optional column = workspace.zeros(space, 2, SolverPrecision::half).column(0);
  const void* const memory = column->words().data<void>();
  EXPECT_FALSE(workspace.zeros(space, 2, SolverPrecision::half).aliases(*column));
  column.reset();
  EXPECT_EQ(workspace.zeros(space, 2, SolverPrecision::half).words().data<void>(), memory);
}

}  // namespace
}  // namespace modqcd::test
