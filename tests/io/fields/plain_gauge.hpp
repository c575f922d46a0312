#pragma once

#include <array>
#include <bit>
#include <complex>
#include <string>
#include <vector>

#include "base/geometry.hpp"

/// A whole gauge field and a NERSC writer that share no code with src/io.
namespace modqcd::test {

struct PlainLinks {
  using Link = std::array<std::array<std::complex<double>, 3>, 3>;

  /// Random SU(3) matrices, the same on every rank.
  explicit PlainLinks(const Coordinate& extents);

  [[nodiscard]] Link& at(const Coordinate& x, int mu);
  [[nodiscard]] const Link& at(const Coordinate& x, int mu) const;
  [[nodiscard]] double plaquette() const;
  [[nodiscard]] double link_trace() const;

  Coordinate lattice;
  std::vector<Link> links;
};

struct NerscStyle {
  int rows = 3;
  int bits = 64;
  std::endian byte_order = std::endian::big;
  std::string floating_point = "IEEE64BIG";  ///< left out if empty
};

/// The bytes of a file with a correct header.
std::string nersc_file(const PlainLinks& field, const NerscStyle& style = {});

/// Replaces the header line of `key`. An empty `line` drops it.
std::string with_line(std::string file, const std::string& key, const std::string& line);

}  // namespace modqcd::test
