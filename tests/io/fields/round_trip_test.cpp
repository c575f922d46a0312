// Writing, in every format and on every grid. tests/program reads the same files with NumPy.
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <cstdlib>

#include "comm/launch/own_program.hpp"
#include "io/fields/file_test.hpp"
#include "io/pending_file.hpp"

namespace modqcd::test {
namespace {

using io::FileFormat;
using std::endian;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Writing : public FileTest {
 protected:
  Writing() { setenv("SOURCE_DATE_EPOCH", "1000000000", 1); }

  void write(const io::WriteOptions& options, const Lattice& lattice) {
    world().barrier();
    io::write_field_file(file, lattice, records_of(field, lattice.local_box()), options);
  }
  void write(const io::WriteOptions& options) { write(options, any_lattice(field.lattice)); }

  [[nodiscard]] auto files_in_directory() const {
    world().barrier();
    return std::distance(std::filesystem::directory_iterator(file.parent_path()), {});
  }

  PlainLinks field{{4, 2, 6, 8}};
};

class EachFormat : public Writing, public testing::WithParamInterface<FileFormat> {};

TEST_P(EachFormat, SurvivesARoundTripInEveryEncoding) {
  int encodings = 0;
  for (int i = 0; i < 8; ++i) {
    const io::Encoding encoding{i % 2 == 0 ? 64 : 32, i / 2 % 2 == 0 ? endian::big : endian::little,
                                i < 4 ? 3 : 2};
    try {
      write({GetParam(), comm::RecordType::gauge(), encoding.precision, encoding.byte_order,
             encoding.rows});
    } catch (const InputError& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr("format has no"));
      continue;
    }
    ++encodings;
    const auto found = read(file);
    EXPECT_EQ(found.header.format, GetParam());
    EXPECT_EQ(found.header.encoding, encoding);
    EXPECT_EQ(bool(found.header.checksum), GetParam() != FileFormat::openqcd);
    const double rebuilt = encoding.rows == 2 ? 2e-15 : 0;
    EXPECT_LE(largest_difference(found.links, field), encoding.precision == 64 ? rebuilt : 2e-7);
  }
  constexpr std::array encodings_of_each{8, 2, 2, 2, 1, 4};
  EXPECT_EQ(encodings, encodings_of_each[static_cast<int>(GetParam())]);
  EXPECT_EQ(files_in_directory(), 1);
}

TEST_P(EachFormat, HasTheSameBytesFromEveryGrid) {
  const auto own_file = scratch.path() / "alone";
  const Lattice alone{comm::this_rank_alone(), {field.lattice}};
  io::write_field_file(own_file, alone, records_of(field, alone.local_box()), {GetParam()});
  for (const Coordinate& grid : all_grids()) {
    const Lattice lattice{world(), {field.lattice, grid}};
    write({GetParam()}, lattice);
    EXPECT_TRUE(contents(file) == contents(own_file)) << to_string(grid);
    EXPECT_LT(largest_difference(io::read_gauge_file(file, lattice).links, field), 1e-7);
  }
}

TEST_P(EachFormat, TakesManySlabsAndFewerSlicesThanRanks) {
  field = PlainLinks({12, 14, 16, 2});
  write({GetParam()});
  EXPECT_LT(largest_difference(read(file).links, field), 1e-7);
}

TEST_P(EachFormat, RefusesADamagedCopy) {
  write({GetParam()});
  const std::string bytes = contents(file);
  const io::FieldHeader header = io::probe_gauge_file(file);
  expect_refusal(store(bytes.substr(0, bytes.size() / 2)), "truncated");

  std::string flipped = bytes;
  flipped[header.data_offset + header.data_bytes() - 2] ^= 1;
  expect_refusal(store(flipped), header.checksum ? "checksum" : "not unitary");
}

TEST_P(EachFormat, LeavesTheOlderFileAloneWhenItFails) {
  store("older");
  // To a writer, a limit on the file's size is like a full disk.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    write({GetParam()});
  } catch (const Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(message, AllOf(HasSubstr(file.string()), HasSubstr("File too large")));

  field.at({3, 1, 5, 7}, 2)[1][1] = std::nan("");
  EXPECT_THAT([&] { write({GetParam()}); }, ThrowsMessage<Error>(HasSubstr("NaN")));
  EXPECT_EQ(contents(file), "older");
  EXPECT_EQ(files_in_directory(), 1);
}

INSTANTIATE_TEST_SUITE_P(Gauge, EachFormat,
                         testing::Values(FileFormat::nersc, FileFormat::ildg, FileFormat::scidac,
                                         FileFormat::milc, FileFormat::openqcd, FileFormat::hdf5),
                         [](const auto& test) { return std::string(io::name_of(test.param)); });

TEST_F(Writing, AnyFieldKeepsItsNumbersAndMetadata) {
  const Lattice lattice = any_lattice({3, 2, 1, 5});
  const io::FieldMetadata metadata{"<file>é</file>", "not XML\n" + std::string(100000, 'x')};
  const comm::RecordType vectors{comm::FieldKind::eigenvectors, comm::Element::float64, 288};
  for (const auto& type : {comm::RecordType::propagator(), comm::RecordType::fermion(), vectors}) {
    SiteRecords records(lattice.local_box(), type.bytes());
    double next = world().rank();
    for (double& x : records.as<double>()) x = next += 0.25;
    for (const FileFormat format : {FileFormat::scidac, FileFormat::hdf5}) {
      for (const int precision : {32, 64}) {
        io::write_field_file(
            file, lattice, records,
            {.format = format, .type = type, .precision = precision, .metadata = metadata});
        const auto found = io::read_field_file(file, lattice, {type});
        EXPECT_EQ(largest_difference(found.records, records), 0);
        EXPECT_EQ(found.header.metadata.file_xml, metadata.file_xml);
        EXPECT_EQ(found.header.metadata.record_xml, metadata.record_xml);
      }
    }
  }
  // Twelve fermions a site are as large as a propagator, but are not one.
  EXPECT_THROW(io::read_field_file(file, lattice, {comm::RecordType::propagator()}), InputError);
}

TEST_F(Writing, ClearsAwayWhatAKilledWriterLeft) {
  std::optional<io::PendingFile> abandoned, unrelated;
  if (world().is_leader()) {
    abandoned.emplace(file);
    unrelated.emplace(scratch.path() / "another");
  }
  write({FileFormat::ildg});
  EXPECT_EQ(files_in_directory(), 2);
  EXPECT_TRUE(!unrelated || exists(unrelated->temporary_path()));
  world().barrier();
}

TEST_F(Writing, CanBeStopped) {
  const Lattice lattice = any_lattice(field.lattice);
  const auto stop = [](std::string_view, double) { throw StoppedEarly("asked to"); };
  EXPECT_THROW(
      io::write_field_file(file, lattice, records_of(field, lattice.local_box()), {}, stop),
      StoppedEarly);
  EXPECT_EQ(files_in_directory(), 0);
}

TEST_F(Writing, OpenQcdTakesNoOddExtents) {
  field = PlainLinks({2, 2, 3, 2});
  EXPECT_THAT([&] { write({FileFormat::openqcd}); },
              ThrowsMessage<InputError>(HasSubstr("no odd extents")));
}

TEST_F(Writing, ProgressReachesTheEndOfEachStage) {
  std::map<std::string_view, double> reached;
  const io::Progress progress = [&](std::string_view stage, double part) { reached[stage] = part; };
  const Lattice lattice = any_lattice(field.lattice);
  io::write_field_file(file, lattice, records_of(field, lattice.local_box()), {FileFormat::openqcd},
                       progress);
  io::read_field_file(file, lattice, {}, progress);
  const decltype(reached) all{{"reading", 1}, {"writing", 1}, {"verifying", 1}};
  EXPECT_EQ(reached, world().is_leader() ? all : decltype(reached)());
}

}  // namespace
}  // namespace modqcd::test
