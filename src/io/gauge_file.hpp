#pragma once

#include <filesystem>

#include "base/site_records.hpp"
#include "fields/lattice.hpp"
#include "io/gauge_header.hpp"

/// Gauge files, whose format is found from their content. Every refusal is an InputError that
/// names the file and the cause.
namespace modqcd::io {

/// Reads the header alone and checks it against the file's size. Cheap, and needs no MPI.
GaugeHeader probe_gauge_file(const std::filesystem::path& path);

/// The same, by the group's leader. Collective: all ranks get the header or the refusal.
GaugeHeader probe_gauge_file(const std::filesystem::path& path,
                             const comm::Communicator& communicator);

struct GaugeConfiguration {
  GaugeHeader header;
  SiteRecords links;      ///< this rank's box: 36 complex doubles [direction][row][column] a site
  double plaquette = 0;   ///< as measured
  double link_trace = 0;  ///< as measured
};

/// Reads the links in parallel, on any decomposition of the file's lattice. Verifies that they are
/// in SU(3), and each of checksum, plaquette and link trace that the header gives. Collective: all
/// ranks get the same refusal.
GaugeConfiguration read_gauge_file(const std::filesystem::path& path, const Lattice& lattice);

}  // namespace modqcd::io
