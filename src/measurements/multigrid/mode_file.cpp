#include "measurements/multigrid/mode_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <sstream>
#include <system_error>
#include <utility>

#include "fields/field_records.hpp"
#include "io/fields/field_checks.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "measurements/quarks/low_mode_files.hpp"
#include "solvers/multigrid/mode_records.hpp"

namespace modqcd {
namespace {

constexpr int compressed_modes_version = 1;

/// Links that were smeared on another layout, or passed through a 32-bit file, agree to this.
constexpr double link_agreement = 1e-7;

}  // namespace

comm::RecordType mode_record_type(const CompressionSettings& settings, int ls) {
  return {.elements = static_cast<std::uint32_t>(mode_record_bytes(settings, ls))};
}

ModeFile::ModeFile(std::filesystem::path path, const CompressionSettings& settings,
                   const Quark& quark, const GaugeField& links)
    : path_(std::move(path)),
      settings_(settings),
      lattice_(links.lattice()),
      ls_(quark.action.ls()),
      quark_(quark.identity),
      links_(io::link_averages(to_records(links), lattice_)) {}

std::optional<CompressionOutcome> ModeFile::load(const io::Progress& progress) const {
  const comm::Communicator& ranks = lattice_.communicator;
  if (!ranks.any(ranks.is_leader() && io::is_there(path_))) return std::nullopt;
  const io::FieldSelection any_bytes{.type = {}};
  const std::string label = io::probe_field_file(path_, any_bytes, ranks).metadata.record_xml;
  check_label(label);

  const io::StoredField field =
      io::read_field_file(path_, lattice_, {mode_record_type(settings_, ls_)}, progress);
  CompressionOutcome outcome{
      modes_from_records(FermionSpace(lattice_, ls_).on(Parity::odd), settings_, field.records),
      {}};
  std::istringstream values{std::string(io::xml_value(label, "ritz_values").value_or(""))};
  for (std::string word; values >> word;) {
    outcome.ritz_values.push_back(io::parse<double>(word).value_or(0));
  }
  return outcome;
}

void ModeFile::check_label(const std::string& label) const {
  const auto stated = [&](std::string_view tag) {
    const auto text = io::xml_value(label, tag);
    if (!text) io::refuse(path_, fmt::format("it holds no compressed modes: it states no {}", tag));
    return *text;
  };
  const auto require = [&](bool is_ours, const std::string& other) {
    if (is_ours) return;
    io::refuse(path_, fmt::format("it has {}; name another directory, or remove it", other));
  };
  const auto is_near = [&](std::string_view tag, double own) {
    return std::abs(io::parse<double>(stated(tag)).value_or(NAN) - own) <= link_agreement;
  };
  if (io::parse<int>(stated("version")) != compressed_modes_version) {
    io::refuse(path_, fmt::format("its modes have format version {}, and this modqcd reads up to "
                                  "version {}",
                                  io::printable(stated("version")), compressed_modes_version));
  }
  require(stated("quark") == io::xml_escaped(quark_), "the modes of another action");
  require(is_near("plaquette", links_.plaquette) && is_near("link_trace", links_.link_trace),
          "the modes of another gauge field");
  require(
      stated("set") == settings_.identity(),
      fmt::format("{}, where {} are wanted", io::printable(stated("set")), settings_.identity()));
}

void ModeFile::check_writable() const {
  require_writable(path_, lattice_.communicator);
}

// A request to stop is not heeded, since the set may have taken hours to compute.
void ModeFile::store(const CompressionOutcome& outcome) const {
  if (lattice_.communicator.is_leader()) {
    std::error_code reported_by_the_write;
    create_directories(path_.parent_path(), reported_by_the_write);
  }
  const std::string label = fmt::format(
      "{}<compressed_modes><version>{}</version><set>{}</set><quark>{}</quark>"
      "<plaquette>{}</plaquette><link_trace>{}</link_trace><ritz_values>{}</ritz_values>"
      "</compressed_modes>",
      io::xml_declaration, compressed_modes_version, settings_.identity(), io::xml_escaped(quark_),
      links_.plaquette, links_.link_trace, fmt::join(outcome.ritz_values, " "));
  io::write_field_file(path_, lattice_, to_records(outcome.modes),
                       {.format = io::FileFormat::hdf5,
                        .type = mode_record_type(settings_, ls_),
                        .metadata = {fmt::format("{}<low_modes/>", io::xml_declaration), label}});
}

}  // namespace modqcd
