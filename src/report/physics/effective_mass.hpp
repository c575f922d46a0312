#pragma once

#include "report/statistics/jackknife.hpp"

/// Formulas on a two-point function C(t), whose T slices count from the source. An effective mass
/// at t comes from the slices t and t + 1. It is undefined at the source, which has a contact term.
namespace modqcd::report {

/// The mean of C(t) and ±C(T - t), up to t = T/2, with the sign that the correlator itself shows.
Slices folded(const Slices& c);

/// The same for a current on the links from t to t + 1, whose mirror image is at T - 1 - t.
Slices folded_on_links(const Slices& c);

/// The m for which the folded correlator is proportional to cosh or sinh of m (T/2 - t).
Slices meson_mass(const Slices& c);

/// ln[C(t) / C(t + 1)] up to T/2. The other parity runs backwards, and fills the second half.
Slices baryon_mass(const Slices& c);

/// The energy from C(t) - C(t + 1). That difference removes the constant which comes from one pion
/// going each way round the lattice.
Slices two_pion_energy(const Slices& c);

/// A meson's correlator without the wave that has gone backwards round the lattice.
Slices forward_wave(const Slices& c);

}  // namespace modqcd::report
