// The backward hop is the adjoint of a forward one, so with l and r for the two fermions
//
//     Re(l† γ5 H r) = -½ Σ_x Σ_μ Re tr[ U_μ(x) W_μ(x) ],
//     W_μ(x) = Σ_s tr_spin[ γ5 (1 - γμ) ( r(x+μ) l(x)† + l(x+μ) r(x)† ) ],
//
// and the force is -¼ TA(U W), with the boundary's phase in U.
#include "kernels/forces/hop_force.hpp"

#include <algorithm>
#include <vector>

#include "fields/algebra/gamma.hpp"
#include "fields/algebra/su3.hpp"
#include "fields/five_dim/fermion_view.hpp"
#include "kernels/gauge/algebra_view.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd {
namespace {

/// A CPU works on a bundle of so many slices at once. A GPU's threads take neighbouring sites.
constexpr int width = simd::enabled ? std::min(4, simd::register_bytes / 8) : 1;
using Slices = simd::Vector<double, width>;

constexpr int bundles_in(int ls) {
  return (ls + width - 1) / width;
}

/// A 5D fermion in a Field, as [bundle][spin][colour][re, im][slice]. Slices beyond Ls stay zero.
struct BundleView {
  FieldView field;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Complex<Slices>& operator()(SiteIndex site, int bundle,
                                                                        int component) const {
    return *reinterpret_cast<Complex<Slices>*>(
        &field(site, (bundle * spin_colours + component) * width));
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(SiteIndex site, int s, int component,
                                       const ComplexDouble& value) const {
    if constexpr (width == 1) {
      field(site, s * spin_colours + component) = value;
    } else {
      auto* const numbers = reinterpret_cast<double*>(&(*this)(site, s / width, component));
      numbers[s % width] = value.re;
      numbers[width + s % width] = value.im;
    }
  }
};

/// Copies a block into bundles, and mirrors it if it has `weights`.
struct Bundle {
  using Lane = Format<SolverPrecision::full, 1>;

  FermionView<Lane> even;
  FermionView<Lane> odd;
  const std::int32_t* even_seats;
  const std::int32_t* odd_seats;
  FermionIndexer<Lane> indexer;
  int ls;
  const double* weights;
  BundleView out;

  KOKKOS_FUNCTION void operator()(int item) const {
    const int number = item / ls;
    const int s = item % ls;
    const Coordinate x = canonical_coordinate(number, out.field.box.extents);
    const bool is_even = parity_of(x) == Parity::even;
    const auto at = indexer.find(0, (is_even ? even_seats : odd_seats)[number / 2],
                                 weights != nullptr ? ls - 1 - s : s);
    auto spinor = (is_even ? even : odd).load(at.index, at.lane);
    const double weight = weights != nullptr ? weights[s] : 1;
    const SiteIndex site = out.field.site(x);
    MODQCD_UNROLL
    for (int k = 0; k < spin_colours; ++k) out.set(site, s, k, weight * spinor[k]);
  }
};

void copy_to_bundles(const FermionBlock& block, const double* mirror_weights, const Field& out) {
  const FermionSpace& space = block.space();
  Kokkos::parallel_for(
      "bundle_slices", 2 * space.board().seats() * space.ls(),
      Bundle{FermionView<Bundle::Lane>(block.on(Parity::even)),
             FermionView<Bundle::Lane>(block.on(Parity::odd)),
             space.board().seats_in_order(Parity::even), space.board().seats_in_order(Parity::odd),
             FermionIndexer<Bundle::Lane>(space), space.ls(), mirror_weights,
             BundleView{view(out)}});
  out.exchange_halo();
}

struct LinkForce {
  struct Direction {
    int partner[2];          ///< the column of γμ's entry in each of its first two rows
    ComplexDouble entry[2];  ///< and that entry
    ComplexDouble boundary;
    double factor;
    int last_slice;  ///< counted from the local box
  };

  AlgebraView force;
  FieldView links;
  BundleView left;
  BundleView right;
  int bundles;
  Direction directions[dimensions];

  /// γ5 (1 - γμ) has rank two. In each of its rows, w += (b_row - γ b_partner)(a_row + γ
  /// a_partner)†.
  KOKKOS_FORCEINLINE_FUNCTION void add_outer_products(Complex<Slices>* w, const Direction& along,
                                                      const BundleView& a, SiteIndex here,
                                                      const BundleView& b, SiteIndex there) const {
    MODQCD_UNROLL
    for (int row = 0; row < 2; ++row) {
      const Complex<Slices> gamma{simd::broadcast<Slices>(along.entry[row].re),
                                  simd::broadcast<Slices>(along.entry[row].im)};
      const int upper = colours * row;
      const int lower = colours * along.partner[row];
      MODQCD_KEEP_LOOP
      for (int n = 0; n < bundles; ++n) {
        Complex<Slices> near[colours];
        MODQCD_UNROLL
        for (int j = 0; j < colours; ++j) {
          near[j] = conj(a(here, n, upper + j) + gamma * a(here, n, lower + j));
        }
        MODQCD_UNROLL
        for (int i = 0; i < colours; ++i) {
          const Complex<Slices> far = b(there, n, upper + i) - gamma * b(there, n, lower + i);
          MODQCD_UNROLL
          for (int j = 0; j < colours; ++j) w[colours * i + j] += far * near[j];
        }
      }
    }
  }

  KOKKOS_FUNCTION void operator()(const Coordinate& x, int mu) const {
    Direction along = directions[0];
    int place = x[0];
    MODQCD_UNROLL
    for (int nu = 1; nu < dimensions; ++nu) {  // indexing by mu would spill the registers
      if (nu != mu) continue;
      along = directions[nu];
      place = x[nu];
    }
    const SiteIndex here = left.field.site(x);
    const SiteIndex there = left.field.site(shifted(x, mu, 1));
    Complex<Slices> sums[ColourMatrix::size]{};
    add_outer_products(sums, along, left, here, right, there);
    add_outer_products(sums, along, right, here, left, there);

    ColourMatrix w{};
    MODQCD_UNROLL
    for (int i = 0; i < ColourMatrix::size; ++i) {
      MODQCD_UNROLL
      for (int s = 0; s < width; ++s) {
        w.entries[i] += {simd::lane(sums[i].re, s), simd::lane(sums[i].im, s)};
      }
    }
    if (place == along.last_slice) w = along.boundary * w;
    ColourMatrix total =
        along.factor * traceless_antihermitian(load_matrix(links, links.site(x), mu) * w);
    total += force.load(x, mu);
    force.store(x, mu, total);
  }
};

DeviceBuffer mirror_weights(const QuarkAction& action) {
  std::vector<double> weights(action.ls());
  for (int s = 0; s < action.ls(); ++s) weights[s] = 1 / (action.b[s] + action.c[s]);
  return DeviceBuffer::copy_of<double>("weights of the slices", weights);
}

}  // namespace

HopForce::HopForce(const Lattice& lattice, const QuarkAction& action)
    : action_(action),
      mirror_weights_(mirror_weights(action)),
      left_(lattice, site_components(action.ls()) / 2, 1),
      right_(lattice, site_components(action.ls()) / 2, 1) {}

int HopForce::site_components(int ls) {
  return 2 * bundles_in(ls) * width * spin_colours;
}

void HopForce::add(const AlgebraField& force, const GaugeField& links, double factor,
                   const FermionBlock& left, const FermionBlock& right, Left reading) const {
  copy_to_bundles(left, reading == Left::mirrored ? mirror_weights_.data<double>() : nullptr,
                  left_);
  copy_to_bundles(right, nullptr, right_);

  LinkForce kernel{
      {view(force)}, view(links), {view(left_)}, {view(right_)}, bundles_in(action_.ls()), {}};
  const std::array gammas{gamma_x, gamma_y, gamma_z, gamma_t};
  for (int mu = 0; mu < dimensions; ++mu) {
    LinkForce::Direction& along = kernel.directions[mu];
    for (int row = 0; row < 2; ++row) {
      along.partner[row] = gammas[mu].column(row);
      along.entry[row] = {gammas[mu].entry_in_row(row).real(), gammas[mu].entry_in_row(row).imag()};
    }
    along.boundary = {action_.boundary[mu].real(), action_.boundary[mu].imag()};
    along.factor = -factor * action_.hop_weights[mu] / 4;
    along.last_slice = links.lattice().extents()[mu] - 1 - kernel.links.box.origin[mu];
  }
  constexpr int teams_per_core = 3;
  for_each_link<teams_per_core>("hop_force", kernel.links.box, kernel);
}

}  // namespace modqcd
