// Files that other programs wrote.
#include <nlohmann/json.hpp>

#include "io/fields/file_test.hpp"
#include "io/formats/lime.hpp"

namespace modqcd::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

class Samples : public FileTest {
 protected:
  std::string ildg = contents(own_samples / "4x4x4x8.ildg");
  std::string scidac = contents(own_samples / "4x4x4x8.scidac");
  std::size_t data_offset = io::probe_gauge_file(own_samples / "4x4x4x8.ildg").data_offset;
  std::size_t data_bytes = std::size_t{512} * 576;
};

TEST_F(Samples, GridsFourFilesHoldOneField) {
  const auto nersc = read(own_samples / "4x4x4x8.nersc");
  EXPECT_NEAR(nersc.plaquette, 0.5931710788, 1e-10);
  EXPECT_NEAR(nersc.link_trace, 0.002972653025, 1e-12);
  for (const auto& [name, format] : {std::pair("4x4x4x8.two-row.nersc", io::FileFormat::nersc),
                                     std::pair("4x4x4x8.ildg", io::FileFormat::ildg),
                                     std::pair("4x4x4x8.scidac", io::FileFormat::scidac)}) {
    const auto found = read(own_samples / name);
    EXPECT_EQ(found.header.format, format);
    EXPECT_TRUE(found.header.checksum);
    EXPECT_LT(largest_difference(found.links, nersc.links), 1e-14) << name;
  }
}

TEST_F(Samples, GridsPropagatorHasItsStatedNorm) {
  const auto name = own_samples / "4x4x4x8.shamir-light-propagator.scidac";
  const auto found =
      io::read_field_file(name, any_lattice({4, 4, 4, 8}), {comm::RecordType::propagator()});
  double norm = 0;
  for (const double x : found.records.as<double>()) norm += x * x;
  EXPECT_NEAR(world().sum(norm), 0.954859, 1e-6);
  expect_refusal(name, "it holds a propagator, not a gauge field");
}

TEST_F(Samples, EveryPublicFileGetsItsVerdict) {
  if (!exists(public_samples)) GTEST_SKIP() << public_samples << " is absent";
  const std::map<std::string, std::string> causes{
      {"qdpxx_three_fields_4448.scidac", "not unitary"},
      {"glu_su2_4448.nersc", "4D_SU2_GAUGE_2x2"},
      {"latticeqcdjl_4444.ildg", "--lattice"},
      {"openqcd_open_8888.oqcd", "open boundaries"},
      {"ddalphaamg_4444.ddamg", "DDalphaAMG"},
      {"lalibe_clover_prop_4448.h5", "a propagator, not a gauge field"}};
  for (const auto& entry : nlohmann::json::parse(contents(public_samples / "manifest.json"))) {
    const std::string name = entry["file"], verdict = entry["expect"];
    SCOPED_TRACE(name);
    if (verdict != "accept") expect_refusal(public_samples / name, causes.at(name));
    if (!verdict.starts_with("accept")) continue;
    const auto found = io::read_gauge_file(public_samples / name, any_lattice(entry["dims"]));
    EXPECT_THAT(entry["format"].get<std::string>(),
                testing::StrCaseEq(std::string(io::name_of(found.header.format))));
    EXPECT_EQ(found.header.encoding.precision, entry["precision"].get<int>());
    EXPECT_NEAR(found.plaquette, entry["plaquette"].get<double>(), 1e-7);
    EXPECT_NEAR(found.link_trace, entry["link_trace"].get<double>(), 1e-7);
  }
}

TEST_F(Samples, ChromasHdf5PropagatorsAreFoundByName) {
  if (!exists(public_samples)) GTEST_SKIP() << public_samples << " is absent";
  const auto read_named = [](const std::string& dataset) {
    return io::read_field_file(public_samples / "lalibe_clover_prop_4448.h5",
                               any_lattice({4, 4, 4, 8}),
                               {comm::RecordType::propagator(), {}, dataset});
  };
  EXPECT_THAT(read_named("/sh_sig2p0_n5/PS_up_4").header.metadata.record_xml,
              HasSubstr("<Mass>0.1</Mass>"));
  for (const char* unclear : {"", "PS_up_4"}) {
    EXPECT_THAT(
        [&] { read_named(unclear); },
        ThrowsMessage<InputError>(HasSubstr("'sh_sig2p0_n5/PS_dn_4', 'sh_sig2p0_n5/PS_up_4'")));
  }
}

TEST_F(Samples, LimeFilesThatLieAreRefused) {
  expect_refusal(store(replaced(ildg, "su3gauge", "su2gauge")), "not an SU(3) gauge field");
  expect_refusal(store(replaced(scidac, "<colors>3", "<colors>2")), "2 colours");
  expect_refusal(store(replaced(ildg, "<lt>8", "<lt>6")), "two lattices");
  expect_refusal(store(replaced(ildg, "<precision>64", "<precision>32")), "two precisions");
  expect_refusal(store(replaced(scidac, "<volfmt>0", "<volfmt>1")), "multi-file");
  expect_refusal(store(replaced(scidac, "<dims>4 \n4 \n4 \n8", "<dims>4 4 4 9999")),
                 "another lattice");
  expect_refusal(store(replaced(scidac, "<suma>9", "<suma>8")), "checksum");
  expect_refusal(store(replaced(ildg, "<plaquette>0.59", "<plaquette>0.58")), "plaquette");
  expect_refusal(store(replaced(ildg, "<linktr>0.002", "<linktr>0.003")), "link trace");
  expect_refusal(store(io::lime::text_record("xlf-info", "plaquette = 0.5\n") + scidac),
                 "says 0.5");

  std::string absurd = ildg;
  absurd[data_offset - 136] = '\x7f';  // the top byte of the record's length
  expect_refusal(store(absurd), "claims");
}

TEST_F(Samples, ALimeFileMayHoldSeveralFields) {
  store(scidac + scidac);
  expect_refusal(file, "the datasets '0', '1'");
  const auto second = io::read_field_file(file, any_lattice({4, 4, 4, 8}), {.dataset = "1"});
  EXPECT_GT(second.header.data_offset, scidac.size());
}

TEST_F(Samples, ABareRecordNeedsItsLattice) {
  store(ildg.substr(data_offset - 144, 144 + data_bytes));
  expect_refusal(file, "does not state its lattice");
  const auto found = io::read_gauge_file(file, any_lattice({4, 4, 4, 8}));
  EXPECT_FALSE(found.header.checksum);
  EXPECT_NEAR(found.plaquette, 0.5931710788, 1e-10);
  // This lattice fits the length in single precision.
  EXPECT_THROW(io::read_gauge_file(file, any_lattice({4, 4, 4, 16})), InputError);
}

}  // namespace
}  // namespace modqcd::test
