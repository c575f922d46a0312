// The NERSC reader, and the checks that all formats share.
#include <sys/stat.h>

#include <cmath>

#include "io/fields/file_test.hpp"

namespace modqcd::test {
namespace {

using std::endian;
using std::filesystem::path;
using testing::HasSubstr;

class Nersc : public FileTest {
 protected:
  void expect_line_refused(const std::string& key, const std::string& line,
                           const std::string& cause) {
    expect_refusal(store(with_line(nersc_file(field), key, line)), cause);
  }

  PlainLinks field{{3, 2, 5, 4}};
};

TEST_F(Nersc, ReadsEveryEncoding) {
  for (const int rows : {2, 3}) {
    for (const NerscStyle& style :
         {NerscStyle{rows, 64, endian::big, "IEEE64BIG"},
          NerscStyle{rows, 64, endian::little, "IEEE64LITTLE"},
          NerscStyle{rows, 64, endian::little, "IEEE64"},
          NerscStyle{rows, 32, endian::big, "IEEE32BIG"},
          NerscStyle{rows, 32, endian::little, "IEEE32LITTLE"},
          NerscStyle{rows, 32, endian::big, "IEEE32"},
          NerscStyle{rows, 32, endian::little, "IEEE32"}, NerscStyle{rows, 32, endian::big, ""}}) {
      SCOPED_TRACE(testing::Message() << rows << " rows of " << style.floating_point);
      const auto found = read(store(nersc_file(field, style)));
      EXPECT_EQ(found.header.encoding.precision, style.bits);
      const double rebuilt = rows == 2 ? 2e-15 : 0;
      EXPECT_LE(largest_difference(found.links, field), style.bits == 64 ? rebuilt : 2e-7);
    }
  }
}

TEST_F(Nersc, ReadsOnAnySplitEvenWithEmptyBoxes) {
  store(nersc_file(field));
  for (const Coordinate& grid : all_grids()) {
    SCOPED_TRACE(to_string(grid));
    const auto found = io::read_gauge_file(file, {world(), {field.lattice, grid}});
    EXPECT_EQ(largest_difference(found.links, field), 0);
    EXPECT_NEAR(found.plaquette, field.plaquette(), 1e-14);
    EXPECT_NEAR(found.link_trace, field.link_trace(), 1e-14);
  }
}

TEST_F(Nersc, ReadsAFieldOfManySlabs) {
  const PlainLinks large({12, 10, 12, 14});
  EXPECT_EQ(largest_difference(read(store(nersc_file(large))).links, large), 0);
}

TEST_F(Nersc, AcceptsUntidyHeaders) {
  std::string bytes =
      with_line(nersc_file(field), "DIMENSION_1",
                "ENSEMBLE_ID =\nINFO = a=b\nINFO = c\nchecksums = \"0 0\"\nprose\n\n"
                "SCIDAC_CHECKSUMA = 0\n \tDIMENSION_1=  3 \r\nDIMENSION_2 = 2");
  bytes.insert(bytes.find("\nCHECKSUM = ") + 12, "   0x");
  const auto found = read(store(bytes));
  EXPECT_TRUE(found.header.checksum);
  EXPECT_EQ(largest_difference(found.links, field), 0);
}

TEST_F(Nersc, AcceptsAHeaderWithNothingToVerify) {
  std::string bytes = nersc_file(field);
  for (const char* key : {"CHECKSUM", "PLAQUETTE", "LINK_TRACE"}) bytes = with_line(bytes, key, "");
  const auto found = read(store(bytes));
  EXPECT_FALSE(found.header.checksum);
  EXPECT_NEAR(found.plaquette, field.plaquette(), 1e-14);
}

TEST_F(Nersc, RefusesWhatIsNoGaugeFile) {
  expect_refusal(file, "No such file");
  expect_refusal(file.parent_path(), "directory");
  expect_refusal(store(""), "empty");
  expect_refusal(store("[gauge]\n"), "not a gauge file");
  const path pipe = file.parent_path() / "pipe";
  if (world().is_leader()) mkfifo(pipe.c_str(), 0600);
  expect_refusal(pipe, "not a regular file");
}

TEST_F(Nersc, RefusesTheWrongSize) {
  const std::string bytes = nersc_file(field);
  expect_refusal(store(bytes.substr(0, 40)), "END_HEADER");
  expect_refusal(store(bytes.substr(0, bytes.size() - 1)), "truncated");
  expect_refusal(store(bytes + "x"), "too long");
  std::string absurd = bytes;
  for (const std::string key : {"DIMENSION_1", "DIMENSION_2", "DIMENSION_3", "DIMENSION_4"}) {
    absurd = with_line(absurd, key, key + " = 65536");  // 2^64 sites
  }
  expect_refusal(store(absurd), "65536x65536x65536x65536 lattice needs");
}

TEST_F(Nersc, RefusesBadHeaderLines) {
  expect_line_refused("DIMENSION_3", "", "has no DIMENSION_3");
  for (const std::string value : {"0", "-5", "5.5", "five", "99999999999"}) {
    expect_line_refused("DIMENSION_3", "DIMENSION_3 = " + value, "DIMENSION_3 = " + value);
  }
  expect_line_refused("DIMENSION_3", "DIMENSION_3 = 5\nDIMENSION_3 = 6", "different values");
  expect_line_refused("DATATYPE", "DATATYPE = 4D_SU2_GAUGE", "not an SU(3) gauge field");
  expect_line_refused("FLOATING_POINT", "FLOATING_POINT = VAX\x1b", "FLOATING_POINT = VAX?");
  expect_line_refused("CHECKSUM", "CHECKSUM = 123456789", "32-bit hexadecimal");
  expect_line_refused("PLAQUETTE", "PLAQUETTE = nan", "not a number");
}

TEST_F(Nersc, RefusesAFlippedBit) {
  std::string bytes = nersc_file(field);
  bytes.back() ^= 1;
  expect_refusal(store(bytes), "checksum");
}

TEST_F(Nersc, RefusesAveragesThatDifferFromTheHeader) {
  expect_line_refused("PLAQUETTE", "PLAQUETTE = " + std::to_string(field.plaquette() + 2e-5),
                      "the plaquette of its links");
  expect_line_refused("LINK_TRACE", "LINK_TRACE = " + std::to_string(field.link_trace() - 2e-5),
                      "the link trace of its links");
  // The checksum cannot see sites in the wrong places.
  const std::string swapped = with_line(nersc_file(field), "DIMENSION_1", "DIMENSION_1 = 2");
  expect_refusal(store(with_line(swapped, "DIMENSION_2", "DIMENSION_2 = 3")), "plaquette");
}

TEST_F(Nersc, RefusesLinksOutsideSu3) {
  const auto expect_link_refused = [&](int mu, std::complex<double> factor, const char* cause) {
    PlainLinks changed = field;
    for (auto& row : changed.at({2, 0, 4, 3}, mu)) {
      for (auto& element : row) element *= factor;
    }
    for (const int rows : {2, 3}) {
      const bool rebuilt_row_mends_it = rows == 2 && factor == -1.0;
      if (!rebuilt_row_mends_it) expect_refusal(store(nersc_file(changed, {rows})), cause);
    }
  };
  expect_link_refused(1, 1.0001, "the y link of site (2, 0, 4, 3) is not unitary");
  expect_link_refused(1, -1, "determinant");
  expect_link_refused(0, std::nan(""), "NaN");
  expect_link_refused(3, 0, "open boundaries");
}

TEST_F(Nersc, RefusesAnotherLattice) {
  store(nersc_file(field));
  const Lattice other{world(), any_decomposition({4, 4, 4, 4}, world().size())};
  EXPECT_THAT([&] { io::read_gauge_file(file, other); },
              testing::ThrowsMessage<InputError>(HasSubstr("3x2x5x4, where 4x4x4x4 is needed")));
}

}  // namespace
}  // namespace modqcd::test
