#include "kernels/gauge/smearing.hpp"

#include <cmath>
#include <utility>

#include "fields/algebra/su3.hpp"
#include "fields/halo.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd {
namespace {

/// The SU(3) matrix with the largest Re tr(G target†), searched for from `g`.
KOKKOS_INLINE_FUNCTION ColourMatrix projected(const ColourMatrix& target, ColourMatrix g) {
  constexpr int most_sweeps = 200;
  constexpr double settled = 1e-28;
  ColourMatrix w = g * adjoint(target);
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    if (!(raise_trace(g, w, 1) > settled)) break;
  }
  return g;
}

void smear_links_once(const FieldView& out, const FieldView& u, const LinkSmearing& smearing) {
  const int directions = smearing.is_spatial ? time_direction : dimensions;
  for_each_site(
      "smear_links", u, KOKKOS_LAMBDA(const Coordinate& x) {
        for (int mu = 0; mu < dimensions; ++mu) {
          ColourMatrix link = load_matrix(u, u.site(x), mu);
          if (mu < directions) {
            ColourMatrix staples = sum_of_staples(u, x, mu, directions);
            if (smearing.kind == LinkSmearing::Kind::stout) {
              link =
                  exponential(smearing.weight * traceless_antihermitian(staples * adjoint(link))) *
                  link;
            } else {
              staples += smearing.weight * link;
              link = projected(staples, link);
            }
          }
          store_matrix(out, out.site(x), mu, link);
        }
      });
}

/// Sweeps the links of direction μ once towards their APE targets, or with `starts` only copies
/// them. Returns the local sum of Re tr(G target†).
double sweep_projection(const FieldView& out, const FieldView& u, double weight, int directions,
                        int mu, bool starts) {
  return sum_over_sites(
      "ape_sweep", u, KOKKOS_LAMBDA(const Coordinate& x) {
        const ColourMatrix link = load_matrix(u, u.site(x), mu);
        ColourMatrix target = sum_of_staples(u, x, mu, directions);
        target += weight * link;
        ColourMatrix g = starts ? link : load_matrix(out, out.site(x), mu);
        ColourMatrix w = g * adjoint(target);
        if (!starts) raise_trace(g, w, 1);
        store_matrix(out, out.site(x), mu, g);
        return trace(w).re;
      });
}

void smear_with_early_end(const GaugeField& out, const GaugeField& links,
                          const LinkSmearing& smearing) {
  const int directions = smearing.is_spatial ? time_direction : dimensions;
  for (int mu = 0; mu < dimensions; ++mu) {
    const auto sweep = [&](bool starts) {
      return links.lattice().communicator.sum(
          sweep_projection(view(out), view(links), smearing.weight, directions, mu, starts));
    };
    double trace = sweep(true);
    for (int done = 0; mu < directions && done < smearing.early_end->most_sweeps; ++done) {
      const double before = std::exchange(trace, sweep(false));
      if (!(std::abs(trace / before - 1) > smearing.early_end->accuracy)) break;
    }
  }
}

/// Local time slices.
struct Slices {
  int first;
  int count;
};

template <class Body>
void for_each_site_of(const std::string& label, const Box& box, Slices slices, const Body& body) {
  const Coordinate extents = box.extents;
  const SiteIndex slice = volume({extents[0], extents[1], extents[2], 1});
  Kokkos::parallel_for(
      label, SiteRange(slice * slices.first, slice * (slices.first + slices.count)),
      KOKKOS_LAMBDA(SiteIndex index) { body(canonical_coordinate(index, extents)); });
}

void copy_fermion(const FieldView& to, const FieldView& from, Slices slices) {
  for_each_site_of(
      "copy_fermion", to.box, slices, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex target = to.site(x);
        const SiteIndex origin = from.site(x);
        for (int i = 0; i < spin_colours; ++i) to(target, i) = from(origin, i);
      });
}

using Spinor = std::array<ComplexDouble, spin_colours>;

KOKKOS_FORCEINLINE_FUNCTION void add_hop(Spinor& sum, const ColourMatrix& link,
                                         const FieldView& psi, SiteIndex site) {
  MODQCD_UNROLL
  for (int i = 0; i < spin_colours; ++i) {
    const int row = i % colours;
    sum[i] += link(row, 0) * psi(site, i - row) + link(row, 1) * psi(site, i - row + 1) +
              link(row, 2) * psi(site, i - row + 2);
  }
}

void diffuse_once(const FieldView& out, const FieldView& psi, const FieldView& u, double rate,
                  Slices slices) {
  for_each_site_of(
      "gaussian_smearing", out.box, slices, KOKKOS_LAMBDA(const Coordinate& x) {
        Spinor hops{};
        for (int i = 0; i < time_direction; ++i) {
          const Coordinate behind = shifted(x, i, -1);
          add_hop(hops, load_matrix(u, u.site(x), i), psi, psi.site(shifted(x, i, 1)));
          add_hop(hops, adjoint(load_matrix(u, u.site(behind), i)), psi, psi.site(behind));
        }
        const SiteIndex site = psi.site(x);
        MODQCD_UNROLL
        for (int i = 0; i < spin_colours; ++i) {
          out(site, i) = (1 - 6 * rate) * psi(site, i) + rate * hops[i];
        }
      });
}

}  // namespace

GaugeField smeared_links(const GaugeField& links, const LinkSmearing& smearing) {
  const std::array<GaugeField, 2> work{GaugeField(links.lattice()), GaugeField(links.lattice())};
  GaugeField current = links;
  current.exchange_halo();
  for (int step = 0; step < smearing.steps; ++step) {
    if (smearing.early_end) {
      smear_with_early_end(work[step % 2], current, smearing);
    } else {
      smear_links_once(view(work[step % 2]), view(current), smearing);
    }
    current = work[step % 2];
    current.exchange_halo();
  }
  return current;
}

GaussianSmearing::GaussianSmearing(const GaugeField& links, const Gaussian& shape)
    : links_(links), shape_(shape), front_(links.lattice(), 1), back_(links.lattice(), 1) {
  exchange_spatial_halo(links_);
}

void GaussianSmearing::operator()(const FermionField& psi, std::optional<int> only_slice) const {
  const Box box = psi.lattice().local_box();
  Slices slices{0, box.extents[time_direction]};
  if (only_slice) {
    const int first = *only_slice - box.origin[time_direction];
    if (first < 0 || first >= slices.count) return;  // and so do this rank's spatial neighbours
    slices = {first, 1};
  }
  const double rate = shape_.width * shape_.width / (4 * shape_.steps);
  FermionField current = front_;
  FermionField next = back_;
  copy_fermion(view(current), view(psi), slices);
  for (int step = 0; step < shape_.steps; ++step) {
    exchange_spatial_halo(current);
    diffuse_once(view(next), view(current), view(links_), rate, slices);
    std::swap(current, next);
  }
  copy_fermion(view(psi), view(current), slices);
}

}  // namespace modqcd
