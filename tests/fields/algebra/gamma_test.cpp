#include "fields/algebra/gamma.hpp"

#include <gtest/gtest.h>

#include "support/reference_fields.hpp"

namespace modqcd::test {
namespace {

reference::SpinMatrix dense(const Gamma& gamma) {
  reference::SpinMatrix matrix = reference::SpinMatrix::Zero();
  for (int row = 0; row < 4; ++row) matrix(row, gamma.column(row)) = gamma.entry_in_row(row);
  return matrix;
}

TEST(Gamma, FiveIsDiagonal) {
  for (int row = 0; row < 4; ++row) {
    EXPECT_EQ(gamma_5.column(row), row);
    EXPECT_EQ(gamma_5.entry_in_row(row), row < 2 ? 1.0 : -1.0);
  }
}

TEST(Gamma, NamesAreProductsReadLeftToRight) {
  for (const char* name : {"1", "gx", "gy", "gz", "gt", "g5", "gtg5", "g5gt", "gygx", "gzgzgxg5"}) {
    EXPECT_TRUE(dense(parse_gamma(name).value()) == reference::gamma_product(name)) << name;
  }
}

TEST(Gamma, OtherTextIsNoName) {
  for (const char* name : {"", "g", "5", "g4", "gxg", "GX", "gx gy", "1gx", "xg", "11"}) {
    EXPECT_FALSE(parse_gamma(name).has_value()) << name;
  }
}

TEST(Gamma, NumbersHaveXAsTheLowestBit) {
  EXPECT_EQ(numbered_gamma_name(1), "gx");
  EXPECT_EQ(numbered_gamma_name(11), "gxgygt");
  EXPECT_EQ(numbered_gamma_name(15), "g5");
  for (int n = 0; n < numbered_gammas; ++n) {
    EXPECT_TRUE(parse_gamma(numbered_gamma_name(n)) == numbered_gamma(n)) << n;
  }
}

TEST(Gamma, ProductsMatchDenseMatrices) {
  for (int m = 0; m < numbered_gammas; ++m) {
    for (int n = 0; n < numbered_gammas; ++n) {
      EXPECT_TRUE(dense(numbered_gamma(m) * numbered_gamma(n)) ==
                  dense(numbered_gamma(m)) * dense(numbered_gamma(n)))
          << m << " " << n;
    }
  }
}

}  // namespace
}  // namespace modqcd::test
