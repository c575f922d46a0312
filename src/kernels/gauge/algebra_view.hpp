#pragma once

#include "fields/algebra/colour_matrix.hpp"
#include "kernels/gauge/link_motion.hpp"

namespace modqcd {

/// An AlgebraField as a kernel sees it.
struct AlgebraView {
  FieldView field;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ColourMatrix load(const Coordinate& x, int mu) const {
    const SiteIndex site = field.site(x);
    const int first = AlgebraField::link_components * mu;
    const ComplexDouble diagonal = field(site, first + 3);
    ColourMatrix m;
    m(0, 1) = field(site, first);
    m(0, 2) = field(site, first + 1);
    m(1, 2) = field(site, first + 2);
    m(1, 0) = -conj(m(0, 1));
    m(2, 0) = -conj(m(0, 2));
    m(2, 1) = -conj(m(1, 2));
    m(0, 0) = {0, diagonal.re};
    m(1, 1) = {0, diagonal.im};
    m(2, 2) = {0, -diagonal.re - diagonal.im};
    return m;
  }

  /// `m` must be traceless and antihermitian.
  KOKKOS_FORCEINLINE_FUNCTION void store(const Coordinate& x, int mu, const ColourMatrix& m) const {
    const SiteIndex site = field.site(x);
    const int first = AlgebraField::link_components * mu;
    field(site, first) = m(0, 1);
    field(site, first + 1) = m(0, 2);
    field(site, first + 2) = m(1, 2);
    field(site, first + 3) = {m(0, 0).im, m(1, 1).im};
  }
};

}  // namespace modqcd
