#pragma once

#include <utility>

#include "io/fields/field_file.hpp"

/// The calls of io/fields/field_file.hpp, for the one gauge field of a file.
namespace modqcd::io {

/// `lattice` is for a file that does not state its own.
inline FieldHeader probe_gauge_file(const std::filesystem::path& path,
                                    const std::optional<Coordinate>& lattice = {}) {
  return probe_field_file(path, {.lattice = lattice});
}

/// Collective.
inline FieldHeader probe_gauge_file(const std::filesystem::path& path,
                                    const comm::Communicator& communicator) {
  return probe_field_file(path, {}, communicator);
}

struct GaugeConfiguration {
  FieldHeader header;
  SiteRecords links;  ///< this rank's box: 36 complex doubles [direction][row][column] a site
  double plaquette = 0;
  double link_trace = 0;
};

/// Collective.
inline GaugeConfiguration read_gauge_file(const std::filesystem::path& path,
                                          const Lattice& lattice) {
  auto [header, links, averages] = read_field_file(path, lattice, {});
  return {std::move(header), std::move(links), averages.plaquette, averages.link_trace};
}

}  // namespace modqcd::io
