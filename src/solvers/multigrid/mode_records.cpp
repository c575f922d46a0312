#include "solvers/multigrid/mode_records.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/errors.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "kernels/coarse/coarse_exchange.hpp"

namespace modqcd {
namespace {

using Number = CoarseVectors::Number;

CompressionSettings settings_of(const CompressedModes& modes) {
  return {modes.basis.coarse_lattice().block(), modes.basis.size(), modes.coarse.columns()};
}

SiteIndex numbers_of_a_site(const CompressionSettings& settings) {
  const SiteIndex of_a_block =
      SiteIndex{settings.count} * BlockBasis::pieces_of_a_block * settings.basis;
  return (of_a_block - 1) / volume(settings.block) + 1;
}

/// Calls pair(byte, entry) for each coarse number in this rank's records, with its places among
/// those and in the coarse vectors.
template <class Pair>
void for_each_coarse_number(const CompressedModes& modes, const SiteRecords& records,
                            const Pair& pair) {
  const CoarseLattice& lattice = modes.basis.coarse_lattice();
  const SiteIndex components = modes.coarse.components();
  const SiteIndex each = numbers_of_a_site(settings_of(modes));
  const Box& box = records.box();
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    const SiteIndex block = lattice.site_of(x);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] = (box.origin[mu] + x[mu]) % lattice.block()[mu];
    const SiteIndex first = each * canonical_index(x, lattice.block());
    const SiteIndex end = std::min(first + each, components * modes.coarse.columns());
    const std::size_t start = (site + 1) * records.record_bytes() - each * sizeof(Number);
    for (SiteIndex i = first; i < end; ++i) {
      pair(start + (i - first) * sizeof(Number),
           (i / components * lattice.sites() + block) * components + i % components);
    }
  }
}

}  // namespace

std::size_t mode_record_bytes(const CompressionSettings& settings, int ls) {
  return settings.basis * packed_spinor_bytes * ls / 2 +
         numbers_of_a_site(settings) * sizeof(Number);
}

SiteRecords to_records(const CompressedModes& modes) {
  const FermionSpace& space = modes.basis.space();
  SiteRecords records(space.lattice().local_box(),
                      mode_record_bytes(settings_of(modes), space.ls()));
  std::ranges::fill(records.bytes(), std::byte{});
  copy_to_packed_records(modes.basis.vectors(), records);
  const std::vector<Number> numbers = modes.coarse.to_host();
  for_each_coarse_number(modes, records, [&](std::size_t byte, SiteIndex entry) {
    std::memcpy(&records.bytes()[byte], &numbers[entry], sizeof(Number));
  });
  return records;
}

CompressedModes modes_from_records(const FermionSpace& space, const CompressionSettings& settings,
                                   const SiteRecords& records) {
  if (records.box() != space.lattice().local_box() ||
      records.record_bytes() != mode_record_bytes(settings, space.ls())) {
    throw Error("these site records do not fit the compressed modes that they should fill");
  }
  const BlockBasis basis(space, settings.block, settings.basis);
  copy_from_packed_records(basis.vectors(), records);

  const CompressedModes shares{basis, basis.coarse_zeros(settings.count)};
  std::vector<Number> numbers(shares.coarse.memory().bytes() / sizeof(Number));
  for_each_coarse_number(shares, records, [&](std::size_t byte, SiteIndex entry) {
    std::memcpy(static_cast<void*>(&numbers[entry]), &records.bytes()[byte], sizeof(Number));
  });
  shares.coarse.copy_from_host(numbers);
  return {basis, CoarseExchange(basis.coarse_lattice()).totals(shares.coarse)};
}

}  // namespace modqcd
