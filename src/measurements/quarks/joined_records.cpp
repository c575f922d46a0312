#include "measurements/quarks/joined_records.hpp"

#include <cstring>

#include "fields/field_records.hpp"

namespace modqcd {

SiteRecords joined_records(int parts, const std::function<Field(int number)>& part) {
  SiteRecords joined;
  for (int number = 0; number < parts; ++number) {
    const SiteRecords own = to_records(part(number));
    const std::size_t bytes = own.record_bytes();
    if (number == 0) joined = SiteRecords(own.box(), parts * bytes);
    for (SiteIndex site = 0; site < own.box().sites(); ++site) {
      std::memcpy(&joined.bytes()[(site * parts + number) * bytes], &own.bytes()[site * bytes],
                  bytes);
    }
  }
  return joined;
}

void copy_part_from_records(const Field& field, const SiteRecords& joined, int number) {
  const std::size_t bytes = record_bytes(field.components(), RecordPrecision::full);
  SiteRecords own(joined.box(), bytes);
  for (SiteIndex site = 0; site < own.box().sites(); ++site) {
    std::memcpy(&own.bytes()[site * bytes],
                &joined.bytes()[site * joined.record_bytes() + number * bytes], bytes);
  }
  copy_from_records(field, own);
}

}  // namespace modqcd
