#include "support/test_fields.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "fields/back_end/runtime.hpp"
#include "fields/field_records.hpp"
#include "support/parallel_test.hpp"

namespace modqcd::test {
namespace {

class KokkosEnvironment : public testing::Environment {
 public:
  void SetUp() override { runtime_.emplace(RuntimeSettings{.device_slot = world().rank()}); }
  void TearDown() override { runtime_.reset(); }

 private:
  std::optional<Runtime> runtime_;
};

[[maybe_unused]] const testing::Environment* const environment =
    testing::AddGlobalTestEnvironment(new KokkosEnvironment);

/// Where each local record starts among those of the whole lattice.
std::vector<std::size_t> global_offsets(const Field& field, std::size_t whole_bytes) {
  const std::size_t bytes = record_bytes(field.components(), RecordPrecision::full);
  if (whole_bytes != bytes * volume(field.lattice().extents())) {
    throw std::logic_error("a reference field does not have the size of the real one");
  }
  const Box box = field.lattice().local_box();
  std::vector<std::size_t> offsets;
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] += box.origin[mu];
    offsets.push_back(bytes * canonical_index(x, field.lattice().extents()));
  }
  return offsets;
}

}  // namespace

std::vector<Lattice> all_splits(const Coordinate& extents) {
  const int ranks = world().size();
  const Coordinate choices{ranks, ranks, ranks, ranks};
  std::vector<Lattice> splits;
  for (SiteIndex choice = 0; choice < volume(choices); ++choice) {
    Coordinate grid = canonical_coordinate(choice, choices);
    for (int& cuts : grid) ++cuts;
    if (volume(grid) == ranks) splits.push_back({world(), {extents, grid}});
  }
  return splits;
}

std::string describe(const Lattice& lattice) {
  return to_string(lattice.extents()) + " on the grid " + to_string(lattice.decomposition.grid);
}

void scatter_bytes(const Field& field, std::span<const std::byte> whole) {
  SiteRecords records(field.lattice().local_box(),
                      record_bytes(field.components(), RecordPrecision::full));
  std::byte* record = records.bytes().data();
  for (const std::size_t offset : global_offsets(field, whole.size())) {
    std::memcpy(record, &whole[offset], records.record_bytes());
    record += records.record_bytes();
  }
  copy_from_records(field, records);
}

void gather_bytes(const Field& field, std::span<std::byte> whole) {
  std::ranges::fill(whole, std::byte{0});
  const SiteRecords records = to_records(field);
  const std::byte* record = records.bytes().data();
  for (const std::size_t offset : global_offsets(field, whole.size())) {
    std::memcpy(&whole[offset], record, records.record_bytes());
    record += records.record_bytes();
  }
  field.lattice().communicator.sum(
      {reinterpret_cast<double*>(whole.data()), whole.size() / sizeof(double)});
}

}  // namespace modqcd::test
