#include "comm/files/slabs.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "comm/comm_test_support.hpp"
#include "comm/files/shared_file.hpp"

namespace modqcd::comm {
namespace {

constexpr std::size_t record_bytes = sizeof(SiteIndex);

/// A file name that all ranks agree on.
struct ScratchFile {
  std::filesystem::path path = world().broadcast_text(std::filesystem::temp_directory_path() /
                                                      ("modqcd-slabs-" + std::to_string(getpid())));

  ~ScratchFile() {
    world().barrier();
    if (world().is_leader()) std::filesystem::remove(path);
  }
};

Distribution random_distribution(std::mt19937& random, const Coordinate& lattice,
                                 SiteSubset subset) {
  return {Decomposition{lattice, random_grid(random, world().size())}, subset};
}

SlabOptions random_options(std::mt19937& random) {
  return {.through_leader = random_between(random, 0, 1) == 1,
          .slab_bytes = std::size_t{64} << random_between(random, 0, 6),
          .unit_sites = random_between(random, 1, 11)};
}

TEST(Slabs, AFileWrittenOnOneGridIsCanonicalAndReadsBackOnAnother) {
  const ScratchFile scratch;
  std::mt19937 random(1);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    const Coordinate lattice = random_lattice(random);
    const auto subset = static_cast<SiteSubset>(trial % 3);
    const Distribution writers = random_distribution(random, lattice, subset);
    const Distribution readers = random_distribution(random, lattice, subset);

    const std::vector<SiteIndex> written = sites_of(writers, world().rank());
    const SharedFile file = SharedFile::create(world(), scratch.path);
    const auto write = [&](const comm::Run& sites, std::span<const std::byte> records) {
      file.write(sites.first * record_bytes, records);
    };
    gather_slabs(world(), writers, record_bytes, std::as_bytes(std::span(written)), write,
                 random_options(random));
    file.sync();

    std::vector<SiteIndex> canonical(volume(lattice) / (subset == SiteSubset::all ? 1 : 2));
    std::vector<SiteIndex> stored(canonical.size());
    std::iota(canonical.begin(), canonical.end(), 0);
    std::ifstream(scratch.path)
        .read(reinterpret_cast<char*>(stored.data()), std::ssize(stored) * 8);
    EXPECT_EQ(stored, canonical);

    const std::vector<SiteIndex> expected = sites_of(readers, world().rank());
    std::vector<SiteIndex> got(expected.size(), -1);
    const SlabOptions options = random_options(random);
    SiteIndex sites_read = 0;
    const auto read = [&](const comm::Run& sites, std::span<std::byte> records) {
      EXPECT_EQ(sites.first % options.unit_sites, 0);
      EXPECT_LE(records.size(), std::max(options.slab_bytes, options.unit_sites * record_bytes));
      EXPECT_TRUE(!options.through_leader || (world().is_leader() && sites.first == sites_read));
      file.read(sites.first * record_bytes, records);
      sites_read += sites.count;
    };
    scatter_slabs(world(), readers, record_bytes, std::as_writable_bytes(std::span(got)), read,
                  options);
    EXPECT_EQ(got, expected);
    EXPECT_EQ(world().wrapping_sum(sites_read), canonical.size());
  }
}

TEST(Slabs, EveryRankLearnsOfATruncatedFile) {
  const ScratchFile scratch;
  const Decomposition layout = any_decomposition({4, 4, 4, 6}, world().size());
  if (world().is_leader()) std::ofstream(scratch.path) << std::string(384 * record_bytes - 1, 'x');
  world().barrier();

  const SharedFile file = SharedFile::open(world(), scratch.path);
  std::vector<std::byte> records(layout.box(world().rank()).sites() * record_bytes);
  const auto read = [&](const comm::Run& sites, std::span<std::byte> slab) {
    file.read(sites.first * record_bytes, slab);
  };
  EXPECT_THAT(
      error_of<InputError>([&] { scatter_slabs(world(), layout, record_bytes, records, read); }),
      HasSubstr(scratch.path.string() + " is truncated: it has 3071 bytes"));
}

TEST(Slabs, OpeningNamesTheFileAndTheCause) {
  const ScratchFile absent;
  EXPECT_THAT(error_of<InputError>([&] { SharedFile::open(world(), absent.path); }),
              HasSubstr(absent.path.string() + ": No such file"));
  EXPECT_THAT(error_of<InputError>([&] { SharedFile::open(world(), absent.path.parent_path()); }),
              HasSubstr("not a regular file"));
  EXPECT_THAT(error_of([&] { SharedFile::create(world(), absent.path / "x"); }),
              HasSubstr("cannot write"));
}

TEST(Distribution, NumbersSitesBeyond32Bits) {
  const Distribution huge(Decomposition{{512, 512, 512, 1024}, {1, 1, 1, 1024}});
  const SiteIndex slice = SiteIndex{1} << 27;
  EXPECT_THAT(huge.runs(huge.boxes.back()), ElementsAre(comm::Run{1023 * slice, slice}));
}

TEST(Distribution, RefusesBoxesThatDoNotTileTheLattice) {
  const auto fault_with = [](const Box& second) {
    Distribution distribution(Decomposition{{4, 4, 4, 4}, {1, 1, 1, 2}});
    distribution.boxes[1] = second;
    return error_of([&] { distribution.validate(); });
  };
  EXPECT_EQ(fault_with({{0, 0, 0, 2}, {4, 4, 4, 2}}), "no error");
  EXPECT_THAT(fault_with({{0, 0, 0, 1}, {4, 4, 4, 2}}), HasSubstr("overlap"));
  EXPECT_THAT(fault_with({{0, 0, 0, 3}, {4, 4, 4, 2}}), HasSubstr("not inside"));
  EXPECT_THAT(fault_with({{0, 0, 0, 2}, {4, 4, 4, 1}}), HasSubstr("cover 192 of the 256"));
}

}  // namespace
}  // namespace modqcd::comm
