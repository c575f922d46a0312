#pragma once

#include <gmock/gmock.h>

#include "io/fields/gauge_file.hpp"
#include "io/fields/plain_gauge.hpp"
#include "io/scratch_directory.hpp"
#include "support/parallel_test.hpp"

namespace modqcd::test {

inline const std::filesystem::path own_samples = MODQCD_SOURCE_DIR "/tests/data/gauge";
/// Other people's files, which are not part of the project. Tests skip if they are absent.
inline const std::filesystem::path public_samples = MODQCD_SOURCE_DIR "/../shared/data/public";

inline Lattice any_lattice(const Coordinate& extents) {
  return {world(), any_decomposition(extents, world().size())};
}

/// Every process grid for these ranks.
inline std::vector<Coordinate> all_grids() {
  std::vector<Coordinate> grids;
  const int n = world().size();
  for (SiteIndex i = 0; i < volume({n, n, n, n}); ++i) {
    Coordinate grid = canonical_coordinate(i, {n, n, n, n});
    for (int& parts : grid) ++parts;
    if (volume(grid) == n) grids.push_back(grid);
  }
  return grids;
}

inline io::GaugeConfiguration read(const std::filesystem::path& file) {
  return io::read_gauge_file(file, any_lattice(io::probe_gauge_file(file, world()).lattice));
}

inline SiteRecords records_of(const PlainLinks& field, const Box& box) {
  SiteRecords records(box, comm::RecordType::gauge().bytes());
  auto* value = records.as<std::complex<double>>().data();
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < 4; ++mu) x[mu] += box.origin[mu];
    for (int i = 0; i < 36; ++i) *value++ = field.at(x, i / 9)[i / 3 % 3][i % 3];
  }
  return records;
}

/// Collective.
inline double largest_difference(const SiteRecords& a, const SiteRecords& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.as<double>().size(); ++i) {
    largest = std::max(largest, std::abs(a.as<double>()[i] - b.as<double>()[i]));
  }
  return world().max(largest);
}

inline double largest_difference(const SiteRecords& records, const PlainLinks& field) {
  return largest_difference(records, records_of(field, records.box()));
}

/// Gives all ranks the same `file`, in a fresh directory.
class FileTest : public testing::Test {
 protected:
  ~FileTest() override { world().barrier(); }

  std::filesystem::path store(const std::string& bytes) {
    world().barrier();
    if (world().is_leader()) write_contents(file, bytes);
    world().barrier();
    return file;
  }

  /// Each rank must get the refusal.
  static void expect_refusal(const std::filesystem::path& name, const std::string& cause) {
    using testing::HasSubstr;
    EXPECT_THAT([&] { read(name); }, testing::ThrowsMessage<InputError>(testing::AllOf(
                                         HasSubstr(name.string()), HasSubstr(cause))));
  }

  ScratchDirectory scratch;
  std::filesystem::path file = world().broadcast_text(scratch.path() / "field");
};

}  // namespace modqcd::test
