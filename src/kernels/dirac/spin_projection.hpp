#pragma once

#include "fields/five_dim/checkerboard.hpp"
#include "fields/five_dim/format.hpp"

namespace modqcd::dirac {

/// The hop in direction ±μ carries (1 ∓ γμ) ψ, which has rank two. Its row `Row` (0 or 1) is
/// h = ψ_Row + i^power ψ_partner, and its row `partner` is i^-power h.
template <int Hop, int Row>
struct SpinProjection {
  static constexpr int mu = direction_of(Hop);
  static constexpr int partner = mu < 2 ? 3 - Row : 2 + Row;

  /// γμ[Row][partner] as a power of i: (i, i), (-1, 1), (i, -i), (1, 1).
  static constexpr int gamma_power = mu == 0   ? 1
                                     : mu == 1 ? 2 - 2 * Row
                                     : mu == 2 ? 1 + 2 * Row
                                               : 0;
  static constexpr int power = (gamma_power + (step_of(Hop) > 0 ? 2 : 0)) % 4;

  /// One colour of h, from a stored spinor and without its scale.
  template <class F, class Stored>
  KOKKOS_FORCEINLINE_FUNCTION static auto project(const Stored& psi, int colour) {
    return F::template unscaled_sum<power>(psi, colours * Row + colour, colours * partner + colour);
  }

  /// Adds both rows that follow from one colour of h.
  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static void add_to(Spinor<V>& sum, int colour, const V& factor,
                                                 const Complex<V>& h) {
    sum[colours * Row + colour] += factor * h;
    sum[colours * partner + colour] += factor * times_i_to<4 - power>(h);
  }

  /// Adds only the row `partner`.
  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static void add_to_partner(Spinor<V>& sum, int colour,
                                                         const Complex<V>& h) {
    sum[colours * partner + colour] += times_i_to<4 - power>(h);
  }
};

/// What travels between ranks for one hop: h as [row][colour]. Halos hold [site][column][slice].
template <class F>
using HaloSpinor = typename F::template Encoded<spin_colours / 2>;

}  // namespace modqcd::dirac
