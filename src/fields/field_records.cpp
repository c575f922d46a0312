#include "fields/field_records.hpp"

#include <span>
#include <string>

#include "base/errors.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/site_copy.hpp"
#include "fields/slab_ring.hpp"

namespace modqcd {
namespace {

RecordPrecision precision_of(const SiteRecords& records, int components) {
  for (const RecordPrecision precision : {RecordPrecision::single, RecordPrecision::full}) {
    if (records.record_bytes() == record_bytes(components, precision)) return precision;
  }
  throw Error("site records of " + std::to_string(records.record_bytes()) +
              " bytes do not fit a field of " + std::to_string(components) + " complex numbers");
}

SiteRun sites_of(const SiteRecords& records, const Field& field) {
  const Box local = field.lattice().local_box();
  Box region = records.box();
  if (region.sites() > 0 && intersection(region, local) != region) {
    throw Error("site records at " + to_string(region.origin, ",") + " of extents " +
                to_string(region.extents) + " lie outside this rank's part of the field");
  }
  for (int mu = 0; mu < dimensions; ++mu) region.origin[mu] -= local.origin[mu];
  return {region, 0, region.sites(), precision_of(records, field.components())};
}

template <class Byte>
RecordParts<Byte> whole_records(std::span<Byte> bytes, const SiteRecords& records) {
  return {bytes.data(), records.box().sites(), records.record_bytes(), records.record_bytes()};
}

}  // namespace

SiteRecords to_records(const Field& field, RecordPrecision precision) {
  SiteRecords records(field.lattice().local_box(), record_bytes(field.components(), precision));
  copy_to_records(field, records);
  return records;
}

void copy_to_records(const Field& field, SiteRecords& records) {
  const SiteRun sites = sites_of(records, field);
  if (back_end().is_gpu) {
    download_in_slabs(whole_records(records.bytes(), records),
                      [&](SiteIndex first, SiteIndex count, std::byte* slab) {
                        copy_out(field, {sites.region, first, count, sites.precision}, slab);
                      });
  } else {
    copy_out(field, sites, records.bytes().data());
  }
}

void copy_from_records(const Field& field, const SiteRecords& records) {
  const SiteRun sites = sites_of(records, field);
  if (back_end().is_gpu) {
    upload_in_slabs(whole_records(records.bytes(), records),
                    [&](SiteIndex first, SiteIndex count, const std::byte* slab) {
                      copy_in(field, {sites.region, first, count, sites.precision}, slab);
                    });
  } else {
    copy_in(field, sites, records.bytes().data());
  }
}

}  // namespace modqcd
