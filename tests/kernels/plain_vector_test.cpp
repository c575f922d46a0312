#include "fields/five_dim/plain_vector.hpp"

#include <gtest/gtest.h>

#include <random>

#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

using Numbers = std::vector<PlainVector::Number>;

/// No multiple of a slab.
constexpr std::size_t rows = std::size_t{61} * PlainVector::granule;

std::vector<PlainVector> random_vectors(int count, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<PlainVector> vectors = make_vectors(count, rows);
  for (const PlainVector& vector : vectors) {
    Numbers numbers(rows);
    for (auto& z : numbers) z = {uniform(engine), uniform(engine)};
    vector.numbers().copy_from_host(numbers.data());
  }
  return vectors;
}

std::vector<Numbers> on_host(Vectors vectors) {
  std::vector<Numbers> copies(vectors.size(), Numbers(rows));
  for (std::size_t i = 0; i < vectors.size(); ++i)
    vectors[i].numbers().copy_to_host(copies[i].data());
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
    for (std::size_t row = 0; row < rows; ++row) {
      std::complex<double> sum = start[j][row] - found[j][row];
      for (std::size_t i = 0; i < in.size(); ++i) {
        sum += std::complex<double>(in[i][row]) * c[j * in.size() + i];
      }
      largest = std::max(largest, std::abs(sum));
    }
  }
  return largest;
}

TEST(PlainVectors, InnerProductsAreSummedInDoublePrecisionOverAllRanks) {
  const comm::Communicator ranks = all_splits({4, 4, 4, 4}).front().communicator;
  const auto left = random_vectors(7, 1);
  const auto right = random_vectors(5, 2);
  const auto a = on_host(left);
  const auto b = on_host(right);
  const Coefficients found = inner_products(ranks, left, right);
  ASSERT_EQ(found.size(), 35);
  for (std::size_t entry = 0; entry < found.size(); ++entry) {
    std::complex<double> sum = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      sum +=
          conj(std::complex<double>(a[entry % 7][row])) * std::complex<double>(b[entry / 7][row]);
    }
    EXPECT_LT(std::abs(found[entry] - sum * static_cast<double>(ranks.size())), 1e-10);
  }
}

TEST(PlainVectors, CombinationsAreAdded) {
  const auto in = random_vectors(7, 1);
  const auto out = random_vectors(5, 2);
  const auto start = on_host(out);
  const Coefficients c = some_coefficients(7 * 5);
  add_combinations(in, c, out);
  EXPECT_LT(error_of(on_host(out), start, on_host(in), c), 5e-6);
}

TEST(PlainVectors, RecombiningChangesOnlyTheFirst) {
  const auto v = random_vectors(7, 1);
  const auto before = on_host(v);
  const Coefficients c = some_coefficients(7 * 5);
  recombine(v, c);
  const auto after = on_host(v);
  EXPECT_LT(error_of(after, std::vector(5, Numbers(rows)), before, c), 5e-6);
  EXPECT_EQ(after[5], before[5]);
}

}  // namespace
}  // namespace modqcd::test
