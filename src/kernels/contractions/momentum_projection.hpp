#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "fields/field.hpp"

namespace modqcd {

/// The integers n of p_i = 2π n_i / L_i.
using Momentum = std::array<int, 3>;

struct Projection {
  std::vector<Momentum> momenta{Momentum{}};
  Coordinate origin{};  ///< x0, from which positions and times count
  /// Limits the working memory. The default depends on the back end.
  std::optional<std::size_t> batch_bytes{};
};

/// See kernels/contractions/site_batch.hpp.
struct SiteBatch;

/// Σ_x exp(-i p·(x - x0)) f_v(x) over each time slice, for `values` functions f_v at once.
/// `evaluate` launches a kernel that sets every f_v on the sites of a batch; each local site is in
/// one batch. The result is [value][momentum][time from x0], on every rank. Collective.
std::vector<std::complex<double>> project_on_momenta(
    const Lattice& lattice, const Projection& projection, int values,
    const std::function<void(const SiteBatch&)>& evaluate);

/// Σ_x of the squared moduli of all components over each slice, with time counted from
/// `first_slice`: for a propagator, pp. Collective.
std::vector<double> slice_norms(const Field& field, int first_slice = 0);

}  // namespace modqcd
