#include "kernels/dirac/ward_sums.hpp"

#include <utility>

#include "fields/algebra/colour_matrix.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

void accumulate(std::vector<double>& sums, const std::vector<double>& terms) {
  sums.resize(terms.size());
  for (std::size_t t = 0; t < terms.size(); ++t) sums[t] += terms[t];
}

/// Adds weight Re χ_s† γ5 (1 - γt) U_t χ_r(x+t). The halo of χ_r must be filled.
///
/// With 2×2 blocks in spin, γ5 (1 - γt) = [1 -1; 1 -1]: the product needs only the sum of χ_s's two
/// chiralities and the difference of χ_r's.
void add_term(const GaugeField& links, std::complex<double> time_boundary, double weight,
              const FermionField& chi_s, const FermionField& chi_r, const Field& current) {
  const FieldView u = view(links);
  const FieldView left = view(chi_s);
  const FieldView right = view(chi_r);
  const FieldView density = view(current);
  const int last_slice =
      links.lattice().extents()[time_direction] - 1 - u.box.origin[time_direction];
  const ComplexDouble boundary{time_boundary.real(), time_boundary.imag()};

  for_each_site(
      "axial_current", u, KOKKOS_LAMBDA(const Coordinate& x) {
        constexpr int lower = spin_colours / 2;
        const SiteIndex here = left.site(x);
        const SiteIndex there = right.site(shifted(x, time_direction, 1));
        const ColourMatrix link = load_matrix(u, u.site(x), time_direction);

        ComplexDouble sum{};
        for (int first = 0; first < lower; first += colours) {
          for (int i = 0; i < colours; ++i) {
            ComplexDouble moved{};
            for (int j = 0; j < colours; ++j) {
              moved += link(i, j) * (right(there, first + j) - right(there, lower + first + j));
            }
            sum += conj(left(here, first + i) + left(here, lower + first + i)) * moved;
          }
        }
        if (x[time_direction] == last_slice) sum = boundary * sum;
        density(density.site(x), 0).re += weight * sum.re;
      });
}

std::vector<double> sums_by_time(const Field& current) {
  const FieldView density = view(current);
  const auto sums = project_on_momenta(current.lattice(), {}, 1, [&](const SiteBatch& batch) {
    for_each_site_part(
        "axial_current_sum", batch, 1, KOKKOS_LAMBDA(int site, int /*part*/) {
          batch.values(site, 0) = density(density.site(batch.position(site)), 0);
        });
  });
  std::vector<double> real_parts;
  real_parts.reserve(sums.size());
  for (const std::complex<double>& sum : sums) real_parts.push_back(sum.real());
  return real_parts;
}

}  // namespace

WardSummer::WardSummer(const GaugeField& links, QuarkAction action)
    : links_(links),
      action_(std::move(action)),
      slice_(links.lattice(), 1),
      mirror_slice_(links.lattice(), 1),
      current_(links.lattice(), 1, 0) {}

void WardSummer::add(const Walls& walls, const FermionBlock& psi) {
  for (int column = 0; column < psi.columns(); ++column) {
    walls.read_quark(psi, column, slice_);
    accumulate(sums_.pp, slice_norms(slice_));
    walls.read_midpoint(psi, column, slice_);
    accumulate(sums_.pj5q, slice_norms(slice_));
  }
  if (!action_.has_constant_coefficients()) return;
  const FermionBlock chi = walls.chi(psi);
  for (int column = 0; column < psi.columns(); ++column) add_current(chi, column);
}

void WardSummer::add_current(const FermionBlock& chi, int column) {
  const double weight = 1 / (action_.b[0] + action_.c[0]);
  const std::complex<double> boundary = action_.boundary[time_direction];
  for (int s = 0, r = action_.ls() - 1; s < r; ++s, --r) {
    copy_from_slices({column, s, s}, chi, slice_);
    copy_from_slices({column, r, r}, chi, mirror_slice_);
    slice_.exchange_halo();
    mirror_slice_.exchange_halo();
    add_term(links_, boundary, -weight, slice_, mirror_slice_, current_);
    add_term(links_, boundary, weight, mirror_slice_, slice_, current_);
  }
}

WardSums WardSummer::sums() const {
  WardSums all = sums_;
  if (action_.has_constant_coefficients()) all.pa0 = sums_by_time(current_);
  return all;
}

}  // namespace modqcd
