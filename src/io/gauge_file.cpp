#include "io/gauge_file.hpp"

#include <cmath>
#include <type_traits>

#include <fmt/format.h>

#include "base/log.hpp"
#include "comm/shared_file.hpp"
#include "comm/slabs.hpp"
#include "io/input_file.hpp"
#include "io/link_checks.hpp"
#include "io/nersc.hpp"

namespace modqcd::io {
namespace {

constexpr std::size_t record_bytes = site_link_reals * sizeof(double);

/// Headers print as few as five digits.
constexpr double header_tolerance = 1e-5;

/// What this rank found in the slabs that it read.
struct Findings {
  Checksum checksum;
  std::optional<std::string> bad_link;
};

/// Reads, sums, decodes and checks each slab while it is in the cache. Collective.
Findings read_links(const std::filesystem::path& path, const GaugeHeader& header,
                    const Lattice& lattice, SiteRecords& links) {
  const auto file = comm::SharedFile::open(lattice.communicator, path);
  const std::size_t site_bytes = header.encoding.site_bytes();
  std::vector<std::byte> stored;
  Findings findings;
  const auto read_slab = [&](const comm::Run& sites, std::span<std::byte> records) {
    stored.resize(sites.count * site_bytes);
    file.read(header.data_offset + sites.first * site_bytes, stored);
    findings.checksum.add(stored, header.encoding.byte_order);
    const std::span slab(reinterpret_cast<double*>(records.data()), sites.count * site_link_reals);
    decode_links(header.encoding, stored, slab);
    if (!findings.bad_link) findings.bad_link = find_bad_link(slab, sites.first, header.lattice);
  };
  comm::scatter_slabs(lattice.communicator, comm::Distribution(lattice.decomposition), record_bytes,
                      links.bytes(), read_slab);
  return findings;
}

void check_average(const std::filesystem::path& path, std::string_view name, double measured,
                   const std::optional<double>& stated) {
  if (!stated || std::abs(measured - *stated) <= header_tolerance) return;
  refuse(path, fmt::format("the {} of its links is {:.10g}, but its header says {:.10g}", name,
                           measured, *stated));
}

}  // namespace

GaugeHeader probe_gauge_file(const std::filesystem::path& path) {
  InputFile file(path);
  if (file.size() == 0) refuse(path, "it is empty");
  if (is_nersc(file)) return read_nersc_header(file);
  refuse(path, "it is not a gauge file in a format that modqcd reads (NERSC)");
}

GaugeHeader probe_gauge_file(const std::filesystem::path& path,
                             const comm::Communicator& communicator) {
  static_assert(std::is_trivially_copyable_v<GaugeHeader>);
  GaugeHeader header;
  communicator.agree([&] {
    if (communicator.is_leader()) header = probe_gauge_file(path);
  });
  communicator.broadcast(std::as_writable_bytes(std::span(&header, 1)));
  return header;
}

GaugeConfiguration read_gauge_file(const std::filesystem::path& path, const Lattice& lattice) {
  const comm::Communicator& ranks = lattice.communicator;
  const GaugeHeader header = probe_gauge_file(path, ranks);
  if (header.lattice != lattice.extents()) {
    refuse(path, fmt::format("its lattice is {}, where {} is needed", to_string(header.lattice),
                             to_string(lattice.extents())));
  }
  SiteRecords links;
  ranks.agree([&] { links = SiteRecords(lattice.local_box(), record_bytes); });
  const Findings findings = read_links(path, header, lattice, links);

  // The checksum speaks first: it tells a damaged copy from a field that was written wrong.
  const Checksum checksum = findings.checksum.combined(ranks);
  if (header.checksum && checksum != *header.checksum) {
    refuse(path,
           fmt::format("it is damaged: the checksum of its data is {}, but its header says {}",
                       checksum.to_string(), header.checksum->to_string()));
  }
  ranks.agree([&] {
    if (findings.bad_link) refuse(path, *findings.bad_link);
  });
  const LinkAverages averages = link_averages(links, lattice);
  check_average(path, "plaquette", averages.plaquette, header.plaquette);
  check_average(path, "link trace", averages.link_trace, header.link_trace);

  if (!header.checksum && ranks.is_leader()) log::warning(path.string() + " has no checksum");
  return {header, std::move(links), averages.plaquette, averages.link_trace};
}

}  // namespace modqcd::io
