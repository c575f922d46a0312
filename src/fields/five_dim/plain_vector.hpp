#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "fields/five_dim/device_buffer.hpp"

/// Dense linear algebra on sets of long vectors, for the eigensolver and for deflation.
namespace modqcd {

/// One rank's part of a vector: complex numbers in single precision, in the memory of the back end.
/// This is a handle: copies share the data.
class PlainVector {
 public:
  using Number = std::complex<float>;

  /// Sizes are multiples of this: twelve numbers on half the sites of a 2⁴ box.
  static constexpr int granule = 96;

  /// All zeros.
  explicit PlainVector(std::size_t size);

  [[nodiscard]] std::size_t size() const { return numbers_.bytes() / sizeof(Number); }
  [[nodiscard]] const DeviceBuffer& numbers() const { return numbers_; }

 private:
  DeviceBuffer numbers_;
};

/// Vectors of one size.
using Vectors = std::span<const PlainVector>;

std::vector<PlainVector> make_vectors(int count, std::size_t size);

/// A small matrix in which the row runs fastest.
using Coefficients = std::vector<std::complex<double>>;

/// Entry (i, j) is left_i† right_j, summed in double precision. Collective.
Coefficients inner_products(const comm::Communicator& ranks, Vectors left, Vectors right);

/// out_j += Σ_i in_i c(i, j). No vector may be in both sets.
void add_combinations(Vectors in, std::span<const std::complex<double>> c, Vectors out);

/// v_j ← Σ_i v_i c(i, j), for as many j as c has columns. It takes the room of one more vector.
void recombine(Vectors v, std::span<const std::complex<double>> c);

}  // namespace modqcd
