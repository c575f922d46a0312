#include "kernels/dirac/hop_links.hpp"

#include <algorithm>
#include <utility>

#include "fields/algebra/third_row.hpp"
#include "fields/field_view.hpp"
#include "kernels/dirac/coefficient_table.hpp"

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
  CoefficientLayout<Real> place;
  Real* entries;
  std::uint8_t* signs;

  KOKKOS_FUNCTION void operator()(int seat) const {
    int number = 0;
    unsigned negative = 0;
    for (int hop = 0; hop < hops; ++hop) {
      const int mu = direction_of(hop);
      const bool is_backward = step_of(hop) < 0;
      Coordinate start = positions[seat];
      if (is_backward) --start[mu];

      const bool crosses_boundary = (u.box.origin[mu] + start[mu] + 1) % lattice[mu] == 0;
      const ComplexDouble phase = crosses_boundary ? boundary[mu] : ComplexDouble{1, 0};
      if (phase.re < 0) negative |= 1U << hop;

      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < colours; ++j) {
          const int k = is_backward ? colours * j + i : colours * i + j;
          ComplexDouble z = u(u.site(start), mu * link_entries + k);
          if (rows == colours) z = -0.5 * weights[mu] * (phase * z);
          entries[place(seat, number++)] = static_cast<Real>(z.re);
          entries[place(seat, number++)] = static_cast<Real>(is_backward ? -z.im : z.im);
        }
      }
    }
    signs[seat] = negative;
  }
};

}  // namespace

HopLinks::HopLinks(const FermionSpace& space, const GaugeField& links, const QuarkAction& action,
                   SolverPrecision precision)
    : precision_(precision) {
  load(space, links, action);
}

void HopLinks::load(const FermionSpace& space, const GaugeField& links, const QuarkAction& action) {
  const Checkerboard& board = space.board();
  const int former_rows = std::exchange(rows_, rows_to_store(links, action, precision_));
  const auto gather = [&]<class Real>(Real) {
    const CoefficientLayout<Real> layout(space, 2 * hops * rows_ * colours);
    for (const Parity parity : {Parity::even, Parity::odd}) {
      const int p = static_cast<int>(parity);
      const std::size_t seats = board.seats();
      if (rows_ != former_rows) {
        entries_[p] = layout.allocate("links");
        signs_[p] = DeviceBuffer("link signs", seats);
      }
      GatherLinks<Real> kernel{
          view(links), board.positions(parity),  links.lattice().extents(),     {}, {}, rows_,
          layout,      entries_[p].data<Real>(), signs_[p].data<std::uint8_t>()};
      for (int mu = 0; mu < dimensions; ++mu) {
        kernel.boundary[mu] = {action.boundary[mu].real(), action.boundary[mu].imag()};
        kernel.weights[mu] = action.hop_weights[mu];
      }
      Kokkos::parallel_for("gather_links", seats, kernel);
    }
  };
  precision_ == SolverPrecision::full ? gather(double{}) : gather(float{});
}

std::size_t HopLinks::bytes_needed(SiteIndex local_sites, SolverPrecision precision) {
  const std::size_t real_bytes =
      precision == SolverPrecision::full ? sizeof(double) : sizeof(float);
  return local_sites * (2 * real_bytes * hops * link_entries + 1);
}

}  // namespace modqcd::dirac
