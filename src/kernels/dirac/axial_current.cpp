#include "kernels/dirac/axial_current.hpp"

#include "fields/algebra/colour_matrix.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd::dirac {

AxialCurrent::AxialCurrent(const GaugeField& links, std::complex<double> time_boundary)
    : links_(links), time_boundary_(time_boundary), density_(links.lattice(), 1, 0) {}

// With 2×2 blocks in spin, γ5 (1 - γt) = [1 -1; 1 -1]: the product needs only the sum of χ_s's two
// chiralities and the difference of χ_r's.
void AxialCurrent::add(double weight, const FermionField& chi_s, const FermionField& chi_r) {
  const FieldView u = view(links_);
  const FieldView left = view(chi_s);
  const FieldView right = view(chi_r);
  const FieldView density = view(density_);
  const int last_slice =
      links_.lattice().extents()[time_direction] - 1 - u.box.origin[time_direction];
  const ComplexDouble boundary{time_boundary_.real(), time_boundary_.imag()};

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

std::vector<double> AxialCurrent::slice_sums() const {
  const FieldView density = view(density_);
  const auto sums = project_on_momenta(links_.lattice(), {}, 1, [&](const SiteBatch& batch) {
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

}  // namespace modqcd::dirac
