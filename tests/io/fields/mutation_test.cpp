// Damages sample files at random, from a fixed seed. A reader must refuse each copy by name or,
// where the damage missed all that matters, give the same numbers. CI runs this under the
// sanitizers. MODQCD_MUTATIONS sets the number of copies of each file, and --gtest_random_seed the
// seed.
#include <cstdlib>
#include <random>

#include "io/fields/file_test.hpp"

namespace modqcd::test {
namespace {

using io::FileFormat;

class Mutator {
 public:
  Mutator(std::string original, const io::FieldHeader& header)
      : original_(std::move(original)),
        data_offset_(header.data_offset),
        data_bytes_(header.data_bytes()),
        engine_(GTEST_FLAG_GET(random_seed)) {}

  std::string next() {
    std::string bytes = original_;
    for (auto changes = 1 + below(2) * below(4); changes > 0 && !bytes.empty(); --changes) {
      change(bytes, place() % bytes.size());
    }
    return bytes;
  }

 private:
  std::size_t below(std::size_t limit) { return engine_() % limit; }

  /// Mostly outside the sites, where the parsers are.
  std::size_t place() {
    if (below(8) == 0) return below(original_.size());
    const std::size_t outside = below(original_.size() - data_bytes_);
    return outside < data_offset_ ? outside : outside + data_bytes_;
  }

  void change(std::string& bytes, std::size_t at) {
    using namespace std::string_literals;
    static const std::array words{"\xff\xff\xff\xff\xff\xff\xff\xff"s,
                                  "\x7f\xff\xff\xff"s,
                                  "\xff\xff\xff\x7f"s,
                                  "\0\0\0\0"s,
                                  "\x80\0\0\0"s,
                                  "2147483647"s,
                                  "-1"s,
                                  "0"s,
                                  "1e999"s,
                                  "nan"s,
                                  "<"s,
                                  "\n"s,
                                  "="s};
    const std::string& word = words[below(words.size())];
    switch (below(8)) {
      case 0:
        bytes.resize(at);
        break;
      case 1:
        bytes.erase(at, 1 + below(16));
        break;
      case 2:
        bytes.insert(at, word);
        break;
      case 3:
        at = std::min(bytes.find_first_of("0123456789", at), bytes.size());
        [[fallthrough]];
      case 4:
        bytes.replace(at, word.size(), word);
        break;
      default:
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << below(8));
    }
  }

  std::string original_;
  std::size_t data_offset_;
  std::size_t data_bytes_;
  std::mt19937_64 engine_;
};

class Mutation : public FileTest {
 protected:
  void mutate(const std::filesystem::path& sample, const io::FieldSelection& selection) {
    SCOPED_TRACE(sample);
    const auto read_field = [&](const std::filesystem::path& name) {
      const Coordinate extents = io::probe_field_file(name, selection).lattice;
      return io::read_field_file(name, any_lattice(extents), selection);
    };
    const char* setting = std::getenv("MODQCD_MUTATIONS");
    const int copies = setting != nullptr ? std::stoi(setting) : 100;
    const io::StoredField original = read_field(sample);
    Mutator mutator(contents(sample), original.header);
    int refused = 0;
    for (int copy = 0; copy < copies; ++copy) {
      try {
        const io::StoredField found = read_field(store(mutator.next()));
        ASSERT_EQ(found.header.lattice, original.header.lattice) << "copy " << copy;
        // With no checksum, only the test for SU(3) is left to see damage.
        if (!found.header.checksum && !found.header.is_gauge()) continue;
        ASSERT_LE(largest_difference(found.records, original.records),
                  found.header.checksum ? 0 : 1e-4)
            << "copy " << copy;
      } catch (const InputError& refusal) {
        ASSERT_THAT(refusal.what(), testing::HasSubstr(file.string())) << "copy " << copy;
        ++refused;
      }
    }
    EXPECT_GT(refused, copies / 5);
  }

  void mutate_own(const io::WriteOptions& options) {
    const Lattice lattice = any_lattice({2, 4, 2, 2});
    SiteRecords records = records_of(PlainLinks(lattice.extents()), lattice.local_box());
    if (options.type != comm::RecordType::gauge()) {
      records = SiteRecords(lattice.local_box(), options.type.bytes());
      std::ranges::fill(records.as<double>(), 0.1);
    }
    const auto sample = scratch.path() / io::name_of(options.format);
    io::write_field_file(sample, lattice, records, options);
    mutate(sample, {options.type});
  }
};

TEST_F(Mutation, OfOurGaugeFiles) {
  for (std::size_t format = 0; format < io::format_names.size(); ++format) {
    mutate_own({static_cast<FileFormat>(format)});
  }
  mutate_own({.format = FileFormat::nersc, .precision = 32, .rows = 2});
}

TEST_F(Mutation, OfOurPropagators) {
  for (const FileFormat format : {FileFormat::scidac, FileFormat::hdf5}) {
    mutate_own({format, comm::RecordType::propagator()});
  }
}

TEST_F(Mutation, OfGridsFiles) {
  for (const char* name : {"4x4x4x8.two-row.nersc", "4x4x4x8.ildg", "4x4x4x8.scidac"}) {
    mutate(own_samples / name, {});
  }
}

TEST_F(Mutation, OfPublicFiles) {
  if (!exists(public_samples)) GTEST_SKIP() << public_samples << " is absent";
  for (const char* name :
       {"milc_4444.nersc", "milc_4444.ildg", "milc_4448_be.milc", "milc_4448_foreign.ildg",
        "tmlqcd_unit_4444.ildg", "szin_6666_ieee32.nersc"}) {
    mutate(public_samples / name, {});
  }
}

}  // namespace
}  // namespace modqcd::test
