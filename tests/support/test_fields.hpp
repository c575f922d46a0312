// Moves reference fields into the real ones and back. Using this starts Kokkos for the tests.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "fields/field.hpp"

namespace modqcd::test {

/// The lattice on every process grid of all ranks, with uneven and empty boxes too.
std::vector<Lattice> all_splits(const Coordinate& extents);

/// For SCOPED_TRACE.
std::string describe(const Lattice& lattice);

/// Both take the records of the whole lattice. Gathering is collective.
void scatter_bytes(const Field& field, std::span<const std::byte> whole);
void gather_bytes(const Field& field, std::span<std::byte> whole);

/// Sets the field from a copy of the whole lattice, which has one `Site` for each record.
template <class Site>
void scatter(const Field& field, const std::vector<Site>& whole) {
  scatter_bytes(field, std::as_bytes(std::span(whole)));
}

template <class FieldType, class Site>
FieldType scattered(const Lattice& lattice, const std::vector<Site>& whole) {
  FieldType field(lattice);
  scatter(field, whole);
  return field;
}

/// The whole field on every rank. Collective.
template <class Whole>
Whole gathered(const Field& field) {
  Whole whole(volume(field.lattice().extents()));
  gather_bytes(field, std::as_writable_bytes(std::span(whole)));
  return whole;
}

}  // namespace modqcd::test
