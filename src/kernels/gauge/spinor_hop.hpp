#pragma once

#include <array>

#include "fields/algebra/colour_matrix.hpp"

namespace modqcd {

using Spinor = std::array<ComplexDouble, spin_colours>;

/// sum += link ψ(site), in each of the four spins.
KOKKOS_FORCEINLINE_FUNCTION void add_hop(Spinor& sum, const ColourMatrix& link,
                                         const FieldView& psi, SiteIndex site) {
  MODQCD_UNROLL
  for (int i = 0; i < spin_colours; ++i) {
    const int row = i % colours;
    sum[i] += link(row, 0) * psi(site, i - row) + link(row, 1) * psi(site, i - row + 1) +
              link(row, 2) * psi(site, i - row + 2);
  }
}

}  // namespace modqcd
