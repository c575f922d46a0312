// On each slice, the right fermions are copied with their phases, and one matrix product does the
// rest. For a few Γ there is a copy for each, with Γ applied. For more it is cheaper to leave both
// spins open, which costs as much as four Γ, and to pick each Γ from the sixteen products.
#include "kernels/all_to_all/meson_fields.hpp"

#include <algorithm>
#include <optional>

#include "fields/parallel.hpp"
#include "fields/profiles.hpp"

namespace modqcd {
namespace {

using Number = std::complex<double>;

/// The one entry in a row of a gamma matrix.
struct GammaRow {
  ComplexDouble entry;
  int column;
};

bool leaves_spins_open(std::size_t gammas) {
  return gammas >= spins;
}

ComplexDouble for_kernels(Number z) {
  return {z.real(), z.imag()};
}

Number* for_blas(const DeviceArray<ComplexDouble>& numbers) {
  return reinterpret_cast<Number*>(numbers.data());
}

/// As [Γ][row].
DeviceArray<GammaRow> rows_of(std::span<const Gamma> gammas) {
  std::vector<GammaRow> rows;
  for (const Gamma& gamma : gammas) {
    for (int r = 0; r < spins; ++r) {
      rows.push_back({for_kernels(gamma.entry_in_row(r)), gamma.column(r)});
    }
  }
  return to_device("gamma matrices", rows);
}

/// exp(-i p·x) on one local slice, as [site][colour].
DeviceArray<ComplexDouble> phases_of(const Lattice& lattice, const Momentum& momentum) {
  const Box box = lattice.local_box();
  PlaneWave wave{{}, {}, lattice.extents()};
  for (int i = 0; i < time_direction; ++i) {
    wave.n[i] = -momentum[i];
    wave.origin[i] = -box.origin[i];
  }
  std::vector<ComplexDouble> phases;
  for (SiteIndex site = 0; site < box.sites() / box.extents[time_direction]; ++site) {
    phases.insert(phases.end(), std::size_t{colours},
                  for_kernels(wave(canonical_coordinate(site, box.extents))));
  }
  return to_device("phases", phases);
}

/// copies[Γ][j] = exp(-i p·x) Γ fermions_j. A team writes one spin of one copy.
void copy_with_phases(const blas::Matrix<double>& fermions, const DeviceArray<GammaRow>& gammas,
                      const DeviceArray<ComplexDouble>& phases,
                      const DeviceArray<ComplexDouble>& copies) {
  using Teams = Kokkos::TeamPolicy<ExecutionSpace>;
  const auto* const in = reinterpret_cast<const ComplexDouble*>(fermions.entries);
  const auto length = static_cast<int>(phases.size());
  const int spin_vectors = spins * fermions.columns;
  Kokkos::parallel_for(
      "copy_with_phases", Teams(static_cast<int>(gammas.size()) * fermions.columns, Kokkos::AUTO),
      KOKKOS_LAMBDA(const Teams::member_type& team) {
        const int target = team.league_rank();
        const int spin = target % spins;
        const GammaRow row = gammas(target / spin_vectors * spins + spin);
        const ComplexDouble* const from =
            in + SiteIndex{target % spin_vectors - spin + row.column} * length;
        ComplexDouble* const to = &copies(SiteIndex{target} * length);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, length),
                             [&](int k) { to[k] = row.entry * phases(k) * from[k]; });
      });
}

/// Sets one slice of `fields`, which is [Γ][local slice][i][j], from that slice's product.
struct PickGammas {
  DeviceArray<ComplexDouble> product;
  DeviceArray<GammaRow> gammas;
  DeviceArray<ComplexDouble> fields;
  SiteIndex rows;
  SiteIndex columns;
  int slices;
  bool has_open_spins;
  int slice;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const SiteIndex i = item % rows;
    const SiteIndex j = item / rows % columns;
    const SiteIndex gamma = item / rows / columns;
    ComplexDouble sum = has_open_spins ? ComplexDouble{} : product(item);
    for (int r = 0; has_open_spins && r < spins; ++r) {
      const GammaRow row = gammas(gamma * spins + r);
      sum += row.entry * product(((spins * j + row.column) * rows + i) * spins + r);
    }
    fields(((gamma * slices + slice) * rows + i) * columns + j) = sum;
  }
};

/// This rank's sums as [Γ][local slice][i][j], and what the kernels that make them still read.
struct LocalSums {
  LocalSums(const FermionSet& left, const FermionSet& right, std::span<const Gamma> all_gammas,
            const Momentum& momentum);

  DeviceArray<GammaRow> gammas;
  DeviceArray<GammaRow> applied;
  DeviceArray<ComplexDouble> phases;
  DeviceArray<ComplexDouble> copies;
  DeviceArray<ComplexDouble> product;
  DeviceArray<ComplexDouble> fields;
};

LocalSums::LocalSums(const FermionSet& left, const FermionSet& right,
                     std::span<const Gamma> all_gammas, const Momentum& momentum)
    : gammas(rows_of(all_gammas)), phases(phases_of(left.lattice(), momentum)) {
  using Numbers = DeviceArray<ComplexDouble>;
  const bool has_open_spins = leaves_spins_open(all_gammas.size());
  const Gamma identity;
  applied = has_open_spins ? rows_of({&identity, 1}) : gammas;
  const int slices = local_slices(left.lattice());
  const auto entries = static_cast<SiteIndex>(all_gammas.size()) * left.size() * right.size();
  const int rows = has_open_spins ? left.count() : left.size();
  const int columns = right.size() * static_cast<int>(has_open_spins ? spins : all_gammas.size());
  copies = allocate<Numbers>("fermions with phases", applied.size() * right.size() * phases.size());
  product = allocate<Numbers>("a product of fermions", SiteIndex{rows} * columns);
  fields = allocate<Numbers>("meson fields", entries * slices);

  for (int t = 0; t < slices; ++t) {
    copy_with_phases(right.fermions(t), applied, phases, copies);
    const blas::Matrix<double> a = has_open_spins ? left.matrix(t) : left.fermions(t);
    blas::multiply(blas::Left::adjoint, a, {for_blas(copies), a.rows, columns}, 0.0,
                   {for_blas(product), rows, columns});
    Kokkos::parallel_for(
        "pick_gammas", SiteRange(0, entries),
        PickGammas{product, gammas, fields, left.size(), right.size(), slices, has_open_spins, t});
  }
}

void sum_over(const comm::Communicator& ranks, std::span<Number> numbers) {
  ranks.sum({reinterpret_cast<double*>(numbers.data()), 2 * numbers.size()});
}

}  // namespace

MesonFields::MesonFields(const FermionSet& left, const FermionSet& right,
                         std::span<const Gamma> gammas, const Momentum& momentum)
    : slices(left.lattice().extents()[time_direction]), rows(left.size()), columns(right.size()) {
  const Lattice& lattice = left.lattice();
  const auto count = static_cast<int>(gammas.size());
  std::optional<LocalSums> own;
  if (local_slices(lattice) > 0) own.emplace(left, right, gammas, momentum);
  entries.resize(index(count, 0));  // while a GPU works
  for (int gamma = 0; gamma < count; ++gamma) {
    if (own) {
      const std::size_t size = index(0, local_slices(lattice));
      Number* const target = &entries[index(gamma, lattice.local_box().origin[time_direction])];
      Kokkos::deep_copy(
          Kokkos::View<ComplexDouble*, Kokkos::HostSpace>(reinterpret_cast<ComplexDouble*>(target),
                                                          size),
          Kokkos::subview(own->fields, Kokkos::make_pair(gamma * size, (gamma + 1) * size)));
    }
    sum_over(lattice.communicator, {&entries[index(gamma, 0)], index(1, 0)});
  }
}

int MesonFields::products_per_site(std::size_t gammas) {
  return spin_colours * (leaves_spins_open(gammas) ? spins : static_cast<int>(gammas));
}

std::size_t MesonFields::bytes_needed(std::size_t vectors, std::size_t gammas,
                                      const Coordinate& lattice, SiteIndex local_sites) {
  const auto slices = static_cast<std::size_t>(lattice[time_direction]);
  const auto slice_sites =
      static_cast<std::size_t>(std::min(local_sites, volume(lattice) / lattice[time_direction]));
  const std::size_t copies = leaves_spins_open(gammas) ? 1 : gammas;
  return sizeof(Number) * vectors *
         (copies * slice_sites * spin_colours + vectors * (2 * gammas * slices + spins * spins));
}

// The ranks share out the pairs i, j. One product then joins every two slices.
std::vector<Number> correlate(const OneGamma& sink, const OneGamma& source,
                              std::span<const double> weights, int boundary_sign,
                              const comm::Communicator& ranks) {
  const int slices = sink.fields.slices;
  const std::size_t first = weights.size() * ranks.rank() / ranks.size();
  const std::size_t count = weights.size() * (ranks.rank() + 1) / ranks.size() - first;
  const auto own_share = [&](const OneGamma& end, bool is_weighted) {
    std::vector<ComplexDouble> share(count * slices);
    for (int t = 0; t < slices; ++t) {
      const Number* const entries = &end.fields.entries[end.fields.index(end.gamma, t) + first];
      for (std::size_t n = 0; n < count; ++n) {
        share[t * count + n] = for_kernels((is_weighted ? weights[first + n] : 1) * entries[n]);
      }
    }
    return to_device("meson fields", share);
  };

  std::vector<Number> correlator(slices);
  if (count > 0) {
    const auto from = own_share(source, /*is_weighted=*/false);
    const auto to = own_share(sink, /*is_weighted=*/true);
    const auto product = allocate<DeviceArray<ComplexDouble>>("pairs of slices", slices * slices);
    const auto terms = static_cast<int>(count);
    blas::multiply<double>(blas::Left::adjoint, {for_blas(from), terms, slices},
                           {for_blas(to), terms, slices}, 0, {for_blas(product), slices, slices});
    const std::vector<ComplexDouble> joined = to_host(product);
    for (int t0 = 0; t0 < slices; ++t0) {
      for (int k = 0; k < slices; ++k) {
        const ComplexDouble term = joined[(t0 + k) % slices * slices + t0];
        const double sign = t0 + k < slices ? 1 : boundary_sign;
        correlator[k] += sign * Number(term.re, term.im);
      }
    }
  }
  sum_over(ranks, correlator);
  return correlator;
}

}  // namespace modqcd
