// Kernels and file readers both include this, so it needs no Kokkos.
#pragma once

namespace modqcd {

/// The two orders of the sum differ in the last bit, and stored numbers depend on each: chains on
/// that of `by_products`, and the links of two-row files on that of `term_by_term`, which also
/// takes a GPU the fewest instructions.
enum class Summation { term_by_term, by_products };

/// An entry of conj(row 0 × row 1), which completes two orthonormal rows to an SU(3) matrix. `u`
/// points to their six entries, each with the members `re` and `im`.
template <Summation Order = Summation::term_by_term, class Number>
[[gnu::always_inline]] constexpr Number third_row(const Number* u, int column) {
  const Number a = u[(column + 1) % 3];
  const Number b = u[3 + (column + 2) % 3];
  const Number c = u[(column + 2) % 3];
  const Number d = u[3 + (column + 1) % 3];
  if constexpr (Order == Summation::by_products) {
    return conj(a * b - c * d);
  } else {
    return {a.re * b.re - a.im * b.im - c.re * d.re + c.im * d.im,
            c.re * d.im + c.im * d.re - a.re * b.im - a.im * b.re};
  }
}

}  // namespace modqcd
