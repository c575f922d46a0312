#include "kernels/coarse/coarse_lattice.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace modqcd {

Coordinate CoarseLattice::default_block(const Coordinate& lattice) {
  Coordinate block{};
  for (int mu = 0; mu < dimensions; ++mu) {
    block[mu] = std::min(shortest_block, lattice[mu]);
    while (lattice[mu] % block[mu] != 0) ++block[mu];
  }
  return block;
}

// Among three blocks or fewer in a row, each is a neighbour of the others however short they are.
std::optional<std::string> CoarseLattice::fault_of(const Coordinate& lattice,
                                                   const Coordinate& block) {
  for (int mu = 0; mu < dimensions; ++mu) {
    if (block[mu] < 2 || lattice[mu] % block[mu] != 0 ||
        (block[mu] < shortest_block && lattice[mu] / block[mu] > 3)) {
      return "must have extents of at least 4 that divide those of the " + to_string(lattice) +
             " lattice, such as " + to_string(default_block(lattice));
    }
  }
  return std::nullopt;
}

CoarseLattice::CoarseLattice(const Lattice& fine, const Coordinate& block)
    : fine_(fine), block_(block), fine_origin_(fine.local_box().origin) {
  if (const auto fault = fault_of(fine.extents(), block)) throw InputError("a block " + *fault);
  for (int mu = 0; mu < dimensions; ++mu) extents_[mu] = fine.extents()[mu] / block[mu];
  box_ = box(fine.communicator.rank());
}

Box CoarseLattice::box(int rank) const {
  const Box fine = fine_.decomposition.box(rank);
  Box coarse;
  for (int mu = 0; mu < dimensions; ++mu) {
    coarse.origin[mu] = fine.origin[mu] / block_[mu];
    const int last = (fine.origin[mu] + fine.extents[mu] - 1) / block_[mu];
    coarse.extents[mu] = last + 1 - coarse.origin[mu];
  }
  return coarse;
}

Coordinate CoarseLattice::position(int site) const {
  return displaced(box_.origin, canonical_coordinate(site, box_.extents));
}

int CoarseLattice::site_of(const Coordinate& fine_position) const {
  Coordinate x{};
  for (int mu = 0; mu < dimensions; ++mu) {
    x[mu] = (fine_origin_[mu] + fine_position[mu]) / block_[mu] - box_.origin[mu];
  }
  return static_cast<int>(canonical_index(x, box_.extents));
}

bool CoarseLattice::is_owned(int site) const {
  Coordinate corner = position(site);
  for (int mu = 0; mu < dimensions; ++mu) corner[mu] *= block_[mu];
  return fine_.local_box().contains(corner);
}

std::vector<Coordinate> CoarseLattice::displacements() const {
  Coordinate choices{};
  for (int mu = 0; mu < dimensions; ++mu) choices[mu] = std::min(3, extents_[mu]);
  std::vector<Coordinate> steps;
  for (SiteIndex i = 0; i < volume(choices); ++i) {
    Coordinate step = canonical_coordinate(i, choices);
    std::replace(step.begin(), step.end(), 2, -1);
    steps.push_back(step);
  }
  return steps;
}

Coordinate CoarseLattice::displaced(Coordinate position, const Coordinate& step) const {
  for (int mu = 0; mu < dimensions; ++mu) {
    position[mu] = (position[mu] + step[mu] + extents_[mu]) % extents_[mu];
  }
  return position;
}

}  // namespace modqcd
