#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fields/lattice.hpp"

namespace modqcd {

/// The lattice cut into equal blocks, each of which is one coarse site. The cut does not depend on
/// the process grid, so a block may lie on several ranks. A rank has a copy of every coarse site
/// whose block touches its box, and owns those whose first fine site it has. Cheap to copy.
class CoarseLattice {
 public:
  /// M†M makes four hops, so it then couples a block to its nearest neighbours only.
  static constexpr int shortest_block = 4;
  /// The most neighbours that a coarse site has, counting the diagonal ones and itself.
  static constexpr int most_neighbours = 81;

  /// In each direction, the least divisor of the extent that is long enough.
  static Coordinate default_block(const Coordinate& lattice);
  /// Says what is wrong with blocks that are too short or do not fill the lattice, if anything.
  static std::optional<std::string> fault_of(const Coordinate& lattice, const Coordinate& block);

  /// Throws an InputError if the block has such a fault.
  CoarseLattice(const Lattice& fine, const Coordinate& block);

  [[nodiscard]] const Lattice& fine() const { return fine_; }
  [[nodiscard]] const Coordinate& block() const { return block_; }
  [[nodiscard]] const Coordinate& extents() const { return extents_; }

  /// The coarse sites of a rank. They are numbered in the canonical order of this box.
  [[nodiscard]] Box box(int rank) const;
  [[nodiscard]] int sites() const { return static_cast<int>(box_.sites()); }
  [[nodiscard]] Coordinate position(int site) const;
  /// The coarse site of a fine position, which is counted from the corner of the local box.
  [[nodiscard]] int site_of(const Coordinate& fine_position) const;
  [[nodiscard]] bool is_owned(int site) const;

  /// The steps to all distinct neighbours of a coarse site, diagonal ones and itself included.
  [[nodiscard]] std::vector<Coordinate> displacements() const;
  /// Moves a position by a step, and wraps it round the lattice.
  [[nodiscard]] Coordinate displaced(Coordinate position, const Coordinate& step) const;

 private:
  Lattice fine_;
  Coordinate block_;
  Coordinate extents_{};
  Coordinate fine_origin_;
  Box box_;
};

}  // namespace modqcd
