#include "kernels/dirac/hop_links.hpp"

#include <algorithm>

#include "fields/field_view.hpp"
#include "kernels/dirac/link_view.hpp"

namespace modqcd::dirac {
namespace {

constexpr int link_entries = colours * colours;

/// The largest |stored - rebuilt|² among the third rows on this rank.
double third_row_error(const GaugeField& links) {
  const FieldView u = view(links);
  double largest = 0;
  Kokkos::parallel_reduce(
      "third_row_error", u.box.sites(),
      KOKKOS_LAMBDA(SiteIndex i, double& error) {
        const SiteIndex site = u.site(canonical_coordinate(i, u.box.extents));
        for (int mu = 0; mu < dimensions; ++mu) {
          ComplexDouble link[link_entries];
          for (int k = 0; k < link_entries; ++k) link[k] = u(site, mu * link_entries + k);
          for (int j = 0; j < colours; ++j) {
            error = fmax(error, norm(link[2 * colours + j] - third_row(link, j)));
          }
        }
      },
      Kokkos::Max<double>(largest));
  return largest;
}

int rows_to_store(const GaugeField& links, const QuarkAction& action, SolverPrecision precision) {
  const auto is_sign = [](std::complex<double> phase) { return phase == 1.0 || phase == -1.0; };
  if (simd::enabled || action.hop_weights != QuarkAction{}.hop_weights ||
      !std::all_of(action.boundary.begin(), action.boundary.end(), is_sign)) {
    return 3;
  }
  const double allowed = precision == SolverPrecision::full ? 4e-15 : 2e-6;
  return links.lattice().communicator.any(third_row_error(links) > allowed * allowed) ? 3 : 2;
}

template <class Real>
struct GatherLinks {
  FieldView u;
  const Coordinate* positions;
  Coordinate lattice;
  ComplexDouble boundary[dimensions];
  double weights[dimensions];
  int rows;
  Complex<Real>* entries;
  std::uint8_t* signs;

  KOKKOS_FUNCTION void operator()(int site) const {
    Complex<Real>* entry = entries + std::size_t{hops} * rows * colours * site;
    unsigned negative = 0;
    for (int hop = 0; hop < hops; ++hop) {
      const int mu = direction_of(hop);
      const bool is_backward = step_of(hop) < 0;
      Coordinate start = positions[site];
      if (is_backward) --start[mu];

      const bool crosses_boundary = (u.box.origin[mu] + start[mu] + 1) % lattice[mu] == 0;
      const ComplexDouble phase = crosses_boundary ? boundary[mu] : ComplexDouble{1, 0};
      if (phase.re < 0) negative |= 1U << hop;

      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < colours; ++j) {
          const int k = is_backward ? colours * j + i : colours * i + j;
          ComplexDouble z = u(u.site(start), mu * link_entries + k);
          if (rows == colours) z = -0.5 * weights[mu] * (phase * z);
          *entry++ = {static_cast<Real>(z.re), static_cast<Real>(is_backward ? -z.im : z.im)};
        }
      }
    }
    signs[site] = negative;
  }
};

}  // namespace

HopLinks::HopLinks(const Checkerboard& board, const GaugeField& links, const QuarkAction& action,
                   SolverPrecision precision)
    : rows_(rows_to_store(links, action, precision)) {
  const auto gather = [&]<class Real>(Real) {
    for (const Parity parity : {Parity::even, Parity::odd}) {
      const int p = static_cast<int>(parity);
      const std::size_t sites = board.sites();
      entries_[p] = DeviceBuffer("links", sites * hops * rows_ * colours * sizeof(Complex<Real>));
      signs_[p] = DeviceBuffer("link signs", sites);
      GatherLinks<Real> kernel{
          view(links), board.positions(parity),           links.lattice().extents(),     {}, {},
          rows_,       entries_[p].data<Complex<Real>>(), signs_[p].data<std::uint8_t>()};
      for (int mu = 0; mu < dimensions; ++mu) {
        kernel.boundary[mu] = {action.boundary[mu].real(), action.boundary[mu].imag()};
        kernel.weights[mu] = action.hop_weights[mu];
      }
      Kokkos::parallel_for("gather_links", sites, kernel);
    }
  };
  precision == SolverPrecision::full ? gather(double{}) : gather(float{});
}

std::size_t HopLinks::bytes_needed(SiteIndex local_sites, SolverPrecision precision) {
  const std::size_t real_bytes =
      precision == SolverPrecision::full ? sizeof(double) : sizeof(float);
  return local_sites * (2 * real_bytes * hops * link_entries + 1);
}

}  // namespace modqcd::dirac
