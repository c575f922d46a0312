// Directions are exchanged in turn, each face taking along the halos of the directions before it:
// that fills the corners. Layers go one by one, so a halo may be deeper than a neighbour's box.
#include <array>

#include "fields/field.hpp"
#include "fields/site_copy.hpp"

namespace modqcd {
namespace {

/// The nearest rank that holds sites: an uneven split leaves some without.
int occupied_neighbour(const Lattice& lattice, int direction, int step) {
  int rank = lattice.neighbour_rank(direction, step);
  while (lattice.decomposition.box(rank).sites() == 0) {
    rank = lattice.decomposition.neighbour(rank, direction, step);
  }
  return rank;
}

/// Fills the halo at `distance` from the two ends of `region` along `direction`.
void exchange_layer(const Field& field, const Box& region, int direction, int distance) {
  const auto face_at = [&](int position) {
    Box face = region;
    face.origin[direction] = position;
    face.extents[direction] = 1;
    return SiteRun{face, 0, face.sites()};
  };
  const int last = region.extents[direction] - 1;
  const std::size_t bytes =
      face_at(0).count * record_bytes(field.components(), RecordPrecision::full);
  const std::span<std::byte> memory = staging_memory(4 * bytes);
  const auto to_lower = memory.subspan(0, bytes);
  const auto to_upper = memory.subspan(bytes, bytes);
  const auto from_lower = memory.subspan(2 * bytes, bytes);
  const auto from_upper = memory.subspan(3 * bytes, bytes);

  copy_out(field, face_at(distance - 1), to_lower.data());
  copy_out(field, face_at(last + 1 - distance), to_upper.data());
  const int lower = occupied_neighbour(field.lattice(), direction, -1);
  const int upper = occupied_neighbour(field.lattice(), direction, +1);
  const std::array<comm::NeighbourTransfer, 2> transfers{
      {{lower, to_lower, upper, from_upper}, {upper, to_upper, lower, from_lower}}};
  field.lattice().communicator.start_exchange(transfers).wait();
  copy_in(field, face_at(-distance), from_lower.data());
  copy_in(field, face_at(last + distance), from_upper.data());
}

void exchange_first(const Field& field, int directions) {
  Box region{{}, field.lattice().local_box().extents};
  if (region.sites() == 0) return;
  for (int mu = 0; mu < directions; ++mu) {
    if (!field.lattice().is_split(mu)) continue;
    for (int distance = 1; distance <= field.halo_depth(); ++distance) {
      exchange_layer(field, region, mu, distance);
    }
    region.origin[mu] -= field.halo_depth();
    region.extents[mu] += 2 * field.halo_depth();
  }
}

}  // namespace

void Field::exchange_halo() const {
  exchange_first(*this, dimensions);
}

void exchange_spatial_halo(const Field& field) {
  exchange_first(field, time_direction);
}

}  // namespace modqcd
