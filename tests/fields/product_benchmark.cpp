// Times the products of fields/five_dim/block_algebra.hpp by loops and by the BLAS, which shows
// from what width the BLAS pays.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

#include "base/stopwatch.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/five_dim/block_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

template <class Work>
double least_milliseconds(const Work& work) {
  double least = 1e30;
  for (int turn = 0; turn < 3; ++turn) {
    const Stopwatch watch;
    work();
    wait_for_kernels();
    least = std::min(least, 1000 * watch.seconds());
  }
  return least;
}

TEST(Products, AgreeWhileTheyAreTimed) {
  constexpr int count = 96;
  const Coordinate extents =
      back_end().is_gpu ? Coordinate{16, 16, 16, 32} : Coordinate{8, 8, 8, 4};
  const FermionSpace space = FermionSpace(all_splits(extents).front(), 12).on(Parity::odd);
  const auto columns = single_columns(space, 2 * count, SolverPrecision::single);
  for (int i = 0; i < 2 * count; ++i) fill_with_noise(columns[i], CountedRandom(0, "products"), i);

  std::printf("%d columns against   inner products: loops, BLAS   combinations: loops, BLAS\n",
              count);
  for (const int width : {1, 4, 8, 12, 24, 48, count}) {
    const Blocks wide = Blocks(columns).first(count);
    const Blocks narrow = Blocks(columns).last(width);
    Coefficients products[2];
    const Coefficients small(std::size_t{count} * width, 1e-3);
    std::printf("%2d", width);
    for (const int by_blas : {0, 1}) {
      const auto method = by_blas == 1 ? ProductMethod::blas : ProductMethod::loops;
      std::printf("%10.2f ms", least_milliseconds([&] {
                    products[by_blas] = inner_products(wide, narrow, method);
                  }));
    }
    for (const ProductMethod method : {ProductMethod::loops, ProductMethod::blas}) {
      std::printf("%10.2f ms",
                  least_milliseconds([&] { add_combinations(wide, small, narrow, method); }));
    }
    std::printf("\n");
    EXPECT_LT(std::abs(products[0].back() - products[1].back()), 1e-12 * space.dimension());
  }
}

}  // namespace
}  // namespace modqcd::test
