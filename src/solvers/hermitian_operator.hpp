#pragma once

#include <array>
#include <cstddef>

#include "fields/five_dim/plain_vector.hpp"
#include "fields/lattice.hpp"

namespace modqcd {

/// The polynomial T_degree((from + to - 2λ) / (to - from)). It stays within ±1 on [from, to], and
/// rises steeply as λ falls below that.
struct Chebyshev {
  int degree = 0;
  double from = 0;
  double to = 0;
};

/// A positive operator A as the eigensolver sees it. It acts on up to `block` vectors at once,
/// which fill the vector lanes of a CPU. All calls are collective.
class HermitianOperator {
 public:
  static constexpr int block = 4;

  virtual ~HermitianOperator() = default;

  [[nodiscard]] virtual const Lattice& lattice() const = 0;
  /// On this rank. Each site has an equal share of it, in canonical order.
  [[nodiscard]] virtual std::size_t vector_size() const = 0;

  /// out = A in, computed in double precision. Returns in† A in.
  virtual std::array<double, block> apply(Vectors in, Vectors out) = 0;

  /// out = polynomial(A) in, in single precision.
  virtual void filter(const Chebyshev& polynomial, Vectors in, Vectors out) = 0;
};

/// Z2 noise of norm 1 that depends on `number`, but not on the layout.
PlainVector noise_vector(const HermitianOperator& a, int number);

/// The length of a whole vector.
double dimension_of(const HermitianOperator& a);

}  // namespace modqcd
