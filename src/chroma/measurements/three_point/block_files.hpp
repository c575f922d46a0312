#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "chroma/measurements/three_point/binary_file.hpp"
#include "chroma/measurements/three_point/sequential.hpp"

/// The files of BUILDING_BLOCKS. docs/chroma-formulas.md has their layout.
namespace modqcd::chroma {

/// From the <Param> of BUILDING_BLOCKS.
struct BlockSettings {
  explicit BlockSettings(const Element& parameters);

  /// The momenta of the current.
  [[nodiscard]] std::vector<Momentum> momenta(const Momentum& of_sink) const;
  /// Which file has a momentum, given a <BBFileNamePattern>.
  [[nodiscard]] std::string file_name(const Element& pattern, const Momentum& momentum) const;

  int most_links;
  int longest_square;
  bool is_around_sink = false;
  bool is_canonical = false;  ///< whether momenta of one canonical form share a file
  bool reverses_time = false;
  bool counts_from_source = false;
};

/// Steps of the forward propagator: μ brings it from x - μ, and 4 + μ from x + μ.
using LinkPath = std::vector<int>;

/// The files of one sequential propagator. They stay in memory until they are complete.
class BlockFiles {
 public:
  struct Description {
    Element pattern;
    SinkPlace sink;
    int flavour;
    int insertion;
    int source_slice;
    Coordinate lattice;
  };

  BlockFiles(const BlockSettings& settings, Description description);

  /// `blocks` is [gamma][momentum][time], with the lattice's own times.
  void add(const LinkPath& path, std::span<const std::complex<double>> blocks);
  void write();

 private:
  struct File {
    BinaryFile content;
    std::vector<std::size_t> momenta;
  };

  /// The slice that stands at a place in a file's list of times.
  [[nodiscard]] int slice_at(int place) const;
  void add_footer(File& file) const;

  BlockSettings settings_;
  Description about_;
  std::vector<Momentum> momenta_;
  std::map<std::string, File> files_;
  int paths_ = 0;
};

}  // namespace modqcd::chroma
