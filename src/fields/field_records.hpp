#pragma once

#include <cstddef>

#include "base/site_records.hpp"
#include "fields/field.hpp"

/// A field's site record is its components in order, each a real and an imaginary part in the
/// host's byte order. None of these calls is collective, and none touches the halo.
namespace modqcd {

enum class RecordPrecision { single, full };

constexpr std::size_t record_bytes(int components, RecordPrecision precision) {
  return 2 * static_cast<std::size_t>(components) *
         (precision == RecordPrecision::single ? sizeof(float) : sizeof(double));
}

/// The records of the field's local box.
SiteRecords to_records(const Field& field, RecordPrecision precision = RecordPrecision::full);

/// In these two the records may cover any part of the local box. Their size gives the precision.
void copy_to_records(const Field& field, SiteRecords& records);
void copy_from_records(const Field& field, const SiteRecords& records);

}  // namespace modqcd
