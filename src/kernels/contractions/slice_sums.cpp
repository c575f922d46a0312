#include "kernels/contractions/slice_sums.hpp"

#include "comm/launch/own_program.hpp"
#include "fields/algebra/colour_matrix.hpp"
#include "fields/field_records.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

constexpr int blocks = spins * spins;
constexpr int entries = PropagatorField::site_components;

void set_entries(const SiteBatch& batch, const FieldView& s) {
  for_each_site_part(
      "wall_sink", batch, 1, KOKKOS_LAMBDA(int site, int /*part*/) {
        const SiteIndex stored = s.site(batch.position(site));
        for (int i = 0; i < entries; ++i) batch.values(site, i) = s(stored, i);
      });
}

/// The entries of S1† S2, then Tr S1† S1 and Tr S2† S2.
void set_products(const SiteBatch& batch, const FieldView& first, const FieldView& second) {
  for_each_site_part(
      "two_pion_products", batch, blocks + 1, KOKKOS_LAMBDA(int site, int block) {
        const Coordinate x = batch.position(site);
        const SiteIndex in_first = first.site(x);
        const SiteIndex in_second = second.site(x);
        if (block == blocks) {
          double first_norm = 0;
          double second_norm = 0;
          for (int i = 0; i < entries; ++i) {
            first_norm += norm(first(in_first, i));
            second_norm += norm(second(in_second, i));
          }
          batch.values(site, entries) = {first_norm, 0};
          batch.values(site, entries + 1) = {second_norm, 0};
          return;
        }
        ColourMatrix sum{};
        for (int sink = 0; sink < spins; ++sink) {
          sum += adjoint(load_matrix(first, in_first, spins * sink + block / spins)) *
                 load_matrix(second, in_second, spins * sink + block % spins);
        }
        MODQCD_UNROLL
        for (int i = 0; i < ColourMatrix::size; ++i) {
          batch.values(site, ColourMatrix::size * block + i) = sum.entries[i];
        }
      });
}

}  // namespace

PropagatorField wall_sink(const PropagatorField& propagator, const Momentum& momentum,
                          const Coordinate& origin) {
  const auto sums = project_on_momenta(
      propagator.lattice(), {{momentum}, {origin[0], origin[1], origin[2], 0}}, entries,
      [&](const SiteBatch& batch) { set_entries(batch, view(propagator)); });

  const int times = propagator.lattice().extents()[time_direction];
  const Lattice line{comm::this_rank_alone(), {{1, 1, 1, times}}};
  SiteRecords records(line.local_box(), record_bytes(entries, RecordPrecision::full));
  for (int t = 0; t < times; ++t) {
    for (int i = 0; i < entries; ++i) {
      records.as<std::complex<double>>()[t * entries + i] = sums[i * times + t];
    }
  }
  PropagatorField summed(line);
  copy_from_records(summed, records);
  return summed;
}

TwoPionDiagrams two_pion_diagrams(const PropagatorField& first, const PropagatorField& second,
                                  const Projection& projection) {
  const auto sums = project_on_momenta(
      first.lattice(), projection, entries + 2,
      [&](const SiteBatch& batch) { set_products(batch, view(first), view(second)); });

  // M_ji(-p) is the adjoint of M_ij(p).
  const std::size_t length = sums.size() / (entries + 2);
  TwoPionDiagrams diagrams;
  for (std::size_t i = 0; i < length; ++i) {
    diagrams.direct.push_back(sums[entries * length + i] *
                              std::conj(sums[(entries + 1) * length + i]));
    double crossed = 0;
    for (int entry = 0; entry < entries; ++entry) crossed += std::norm(sums[entry * length + i]);
    diagrams.crossed.emplace_back(crossed);
  }
  return diagrams;
}

}  // namespace modqcd
