#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "base/errors.hpp"
#include "fields/field_records.hpp"
#include "fields/site_copy.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {
namespace {

constexpr Coordinate small{2, 3, 4, 5};

/// Records whose every number tells its place in the global field. The box may wrap around.
template <class Real = double>
SiteRecords labels(const Box& box, const Coordinate& extents, int components) {
  const int numbers = 2 * components;
  SiteRecords records(box, numbers * sizeof(Real));
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < dimensions; ++mu) {
      x[mu] = (x[mu] + box.origin[mu] + 2 * extents[mu]) % extents[mu];
    }
    for (int i = 0; i < numbers; ++i) {
      const auto label = static_cast<double>(canonical_index(x, extents) * numbers + i);
      records.as<Real>()[site * numbers + i] = static_cast<Real>(label + 0.1);
    }
  }
  return records;
}

Field labelled_field(const Lattice& lattice, int components, int halo_depth) {
  Field field(lattice, components, halo_depth);
  copy_from_records(field, labels(lattice.local_box(), lattice.extents(), components));
  return field;
}

bool same(const SiteRecords& a, const SiteRecords& b) {
  return a.box() == b.box() && std::ranges::equal(a.bytes(), b.bytes());
}

TEST(Field, StartsAsZeros) {
  const SiteRecords records = to_records(GaugeField(all_splits(small).back()));
  EXPECT_TRUE(std::ranges::all_of(records.as<double>(), [](double x) { return x == 0; }));
}

TEST(FieldRecords, ComeBackBitForBit) {
  for (const Lattice& lattice : all_splits(small)) {
    SCOPED_TRACE(describe(lattice));
    for (const int components : {1, 7, PropagatorField::site_components}) {
      EXPECT_TRUE(same(to_records(labelled_field(lattice, components, components % 2)),
                       labels(lattice.local_box(), small, components)));
    }
  }
}

TEST(FieldRecords, AreRoundedToSinglePrecisionAndWidenedAgain) {
  const Lattice lattice = all_splits(small).front();
  const SiteRecords single = to_records(labelled_field(lattice, 12, 1), RecordPrecision::single);
  EXPECT_TRUE(same(single, labels<float>(lattice.local_box(), small, 12)));

  const FermionField field(lattice);
  copy_from_records(field, single);
  const SiteRecords widened = to_records(field);
  EXPECT_TRUE(std::ranges::equal(widened.as<double>(), single.as<float>()));
}

TEST(FieldRecords, MayCoverPartOfTheLocalBox) {
  const Coordinate extents{8, 4, 4, 6};
  const Lattice lattice = all_splits(extents).back();
  Box part = lattice.local_box();
  for (const int mu : {0, 3}) {
    ++part.origin[mu];
    --part.extents[mu];
  }
  const SiteRecords expected = labels(part, extents, 3);
  SiteRecords records(part, expected.record_bytes());
  copy_to_records(labelled_field(lattice, 3, 1), records);
  EXPECT_TRUE(same(records, expected));

  const Field field(lattice, 3, 0);
  copy_from_records(field, expected);
  const SiteRecords whole = to_records(field);
  EXPECT_EQ(std::ranges::count(whole.as<double>(), 0.0),
            6 * (lattice.local_box().sites() - part.sites()));
}

// On a GPU, one rank's 106 MB go more than once round the ring of slabs.
TEST(FieldRecords, OfALargeFieldComeBackBitForBit) {
  const Coordinate extents{12, 12, 16, 20};
  const Lattice lattice = all_splits(extents).front();
  EXPECT_TRUE(same(to_records(labelled_field(lattice, PropagatorField::site_components, 0)),
                   labels(lattice.local_box(), extents, PropagatorField::site_components)));
}

TEST(FieldRecords, ThatDoNotFitAreRefused) {
  const Lattice lattice = all_splits(small).front();
  const FermionField field(lattice);
  EXPECT_THAT([&] { copy_from_records(field, labels(lattice.local_box(), small, 36)); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("576 bytes do not fit")));
  EXPECT_THAT(
      [&] {
        copy_from_records(field, labels({{1, 0, 0, 0}, small}, small, 12));
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("outside")));
}

TEST(Halo, HoldsThePeriodicNeighboursWithCorners) {
  constexpr int components = 5;
  for (const Lattice& lattice : all_splits(small)) {
    for (const int depth : {1, 2}) {
      SCOPED_TRACE(describe(lattice) + ", depth " + std::to_string(depth));
      const Field field = labelled_field(lattice, components, depth);
      field.exchange_halo();

      Box padded = lattice.local_box();
      if (padded.sites() == 0) continue;
      for (int mu = 0; mu < dimensions; ++mu) {
        padded.origin[mu] -= depth;
        padded.extents[mu] += 2 * depth;
      }
      SiteRecords records(padded, record_bytes(components, RecordPrecision::full));
      const Box from_corner{{-depth, -depth, -depth, -depth}, padded.extents};
      copy_out(field, {from_corner, 0, padded.sites()}, records.bytes().data());
      EXPECT_TRUE(same(records, labels(padded, small, components)));
    }
  }
}

}  // namespace
}  // namespace modqcd::test
