#include "bench/sample_fields.hpp"

#include <algorithm>
#include <random>

#include "base/errors.hpp"
#include "comm/launch/own_program.hpp"
#include "fields/field_records.hpp"
#include "io/fields/gauge_file.hpp"
#include "kernels/gauge/link_motion.hpp"

namespace modqcd::bench {
namespace {

SiteRecords empty_records(const Field& field) {
  return {field.lattice().local_box(), record_bytes(field.components(), RecordPrecision::full)};
}

SiteRecords random_records(const Field& field) {
  SiteRecords records = empty_records(field);
  std::minstd_rand engine(1 + field.lattice().communicator.rank());
  for (double& x : records.as<double>()) x = 2.0 * engine() / std::minstd_rand::max() - 1;
  return records;
}

}  // namespace

GaugeField random_links(const Lattice& lattice) {
  GaugeField links(lattice);
  copy_from_records(links, random_records(links));
  reunitarise(links, links);
  reunitarise(links, links);  // once is not orthogonal to rounding
  return links;
}

GaugeField repeated_links(const std::filesystem::path& path, const Lattice& lattice) {
  GaugeField links(lattice);
  const Coordinate period = io::probe_gauge_file(path, lattice.communicator).lattice;
  if (period == lattice.extents()) {
    copy_from_records(links, io::read_gauge_file(path, lattice).links);
    return links;
  }
  for (int mu = 0; mu < dimensions; ++mu) {
    if (lattice.extents()[mu] % period[mu] != 0) {
      throw InputError("the " + to_string(period) + " lattice of " + path.string() +
                       " does not tile " + to_string(lattice.extents()));
    }
  }

  const SiteRecords tile = io::read_gauge_file(path, {comm::this_rank_alone(), {period}}).links;
  SiteRecords records = empty_records(links);
  const Box& box = records.box();
  const std::size_t size = records.record_bytes();
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] = (x[mu] + box.origin[mu]) % period[mu];
    std::copy_n(&tile.bytes()[size * canonical_index(x, period)], size,
                &records.bytes()[size * site]);
  }
  copy_from_records(links, records);
  return links;
}

}  // namespace modqcd::bench
