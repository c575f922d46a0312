// Exchanging s with r = Ls-1-s turns one term of j_s into the adjoint of the other. So
//
//     v_μ = (X† - X) / (2 (b + c)),     X(x) = Σ_s χ_s(x)† γ5 (1 - γμ) U_μ(x) χ_r(x+μ).
//
// Only the trace of X over the source's colours is formed, which leaves 4×4 numbers on a site.
#include "kernels/contractions/conserved_vector.hpp"

#include <map>
#include <numbers>

#include "fields/algebra/colour_matrix.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

constexpr int spin_pairs = spins * spins;

ComplexDouble for_kernel(const std::complex<double>& z) {
  return {z.real(), z.imag()};
}

/// Sets one chirality of χ_s = b ψ_s + c ((Sψ)_s + e_s). P+ is 0, and P- is 1.
void set_chi(const PropagatorField& out, const CurrentIngredients& quark, int s, int chirality) {
  const int ls = quark.action.ls();
  const int beside = chirality == 0 ? s - 1 : s + 1;
  const bool is_wall = beside < 0 || beside == ls;
  const double b = quark.action.b[s];
  const double c = quark.action.c[s];
  const double of_neighbour = is_wall ? -quark.action.mass * c : c;

  const FieldView chi = view(out);
  const FieldView psi = view(quark.slices[s]);
  const FieldView neighbour = view(quark.slices[(beside + ls) % ls]);
  const FieldView eta = view(quark.source);
  for_each_site(
      "chi", chi, KOKKOS_LAMBDA(const Coordinate& x) {
        constexpr int half = PropagatorField::site_components / 2;
        const SiteIndex to = chi.site(x);
        const SiteIndex from = psi.site(x);
        for (int i = chirality * half; i < (chirality + 1) * half; ++i) {
          ComplexDouble value = b * psi(from, i) + of_neighbour * neighbour(from, i);
          if (is_wall) value += c * eta(from, i);
          chi(to, i) = value;
        }
      });
}

/// Adds one term of X. The halo of χ_r must be filled.
void add_term(const Field& sum, const CurrentIngredients& quark, int mu,
              const PropagatorField& chi_s, const PropagatorField& chi_r) {
  const FieldView out = view(sum);
  const FieldView u = view(quark.links);
  const FieldView left = view(chi_s);
  const FieldView right = view(chi_r);

  const int extent = sum.lattice().extents()[mu];
  const int last = extent - 1 - u.box.origin[mu];
  const double angle = 2 * std::numbers::pi * quark.twist[mu];
  const ComplexDouble inside = for_kernel(std::polar(1.0, angle / extent));
  const ComplexDouble across =
      for_kernel(quark.action.boundary[mu] * std::polar(1.0, angle / extent - angle));
  const Gamma gamma = numbered_gamma(1 << mu);
  std::array<ComplexDouble, spins> minus_gamma{};
  for (int row = 0; row < spins; ++row) minus_gamma[row] = for_kernel(-gamma.entry_in_row(row));

  for_each_site(
      "vector_current", out, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteEntries here(left, x);
        const SiteEntries there(right, shifted(x, mu, 1));
        const ColourMatrix link = (x[mu] == last ? across : inside) * load_matrix(u, u.site(x), mu);
        const SiteIndex site = out.site(x);
        for (int block = 0; block < spin_pairs; ++block) {
          const int sink = block / spins;
          const int beta = block % spins;
          ColourMatrix moved = minus_gamma[sink] * there.matrix(spins * gamma.column(sink) + beta);
          moved += there.matrix(block);
          moved = (sink < spins / 2 ? 1.0 : -1.0) * (link * moved);
          for (int alpha = 0; alpha < spins; ++alpha) {
            out(site, spins * alpha + beta) +=
                trace_with_adjoint(moved, here.matrix(spins * sink + alpha));
          }
        }
      });
}

/// Sets the batch's values to the entries of weight × (X† - X).
void set_current(const SiteBatch& batch, const Field& sum, double weight) {
  const FieldView terms = view(sum);
  for_each_site_part(
      "vector_current_sum", batch, spin_pairs, KOKKOS_LAMBDA(int site, int entry) {
        const SiteIndex here = terms.site(batch.position(site));
        const int mirrored = spins * (entry % spins) + entry / spins;
        batch.values(site, entry) = weight * (conj(terms(here, mirrored)) - terms(here, entry));
      });
}

/// X for each direction that a channel has.
std::map<int, Field> sums_over_slices(const CurrentIngredients& quark,
                                      std::span<const CurrentChannel> channels) {
  const Lattice& lattice = quark.links.lattice();
  std::map<int, Field> sums;
  for (const CurrentChannel& channel : channels) {
    sums.try_emplace(channel.direction, lattice, spin_pairs, 0);
  }
  const PropagatorField chi_s(lattice, 1);
  const PropagatorField chi_r(lattice, 1);
  for (int s = 0, r = quark.action.ls() - 1; s < r; ++s, --r) {
    for (const int chirality : {0, 1}) {
      set_chi(chi_s, quark, s, chirality);
      set_chi(chi_r, quark, r, chirality);
    }
    chi_s.exchange_halo();
    chi_r.exchange_halo();
    for (const auto& [mu, sum] : sums) {
      add_term(sum, quark, mu, chi_s, chi_r);
      add_term(sum, quark, mu, chi_r, chi_s);
    }
  }
  return sums;
}

}  // namespace

std::vector<std::complex<double>> conserved_vector_correlators(
    const CurrentIngredients& quark, std::span<const CurrentChannel> channels,
    const Projection& projection) {
  const Lattice& lattice = quark.links.lattice();
  const double weight = 0.5 / (quark.action.b[0] + quark.action.c[0]);
  std::map<int, std::vector<std::complex<double>>> currents;
  for (const auto& sum : sums_over_slices(quark, channels)) {
    currents[sum.first] =
        project_on_momenta(lattice, projection, spin_pairs,
                           [&](const SiteBatch& batch) { set_current(batch, sum.second, weight); });
  }

  const std::size_t length = projection.momenta.size() * lattice.extents()[time_direction];
  std::vector<std::complex<double>> result(channels.size() * length);
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const auto& current = currents.at(channels[channel].direction);
    const Gamma closing = channels[channel].source * gamma_5;
    for (int row = 0; row < spins; ++row) {
      const std::size_t first = (spins * closing.column(row) + row) * length;
      for (std::size_t i = 0; i < length; ++i) {
        result[channel * length + i] += closing.entry_in_row(row) * current[first + i];
      }
    }
  }
  return result;
}

int conserved_vector_components() {
  return 2 * PropagatorField::site_components + dimensions * spin_pairs;
}

}  // namespace modqcd
