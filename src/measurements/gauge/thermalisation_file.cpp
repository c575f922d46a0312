#include "measurements/gauge/thermalisation_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <any>
#include <sstream>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "fields/field_records.hpp"
#include "io/fields/gauge_file.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd {
namespace {

constexpr int thermalisation_version = 1;

}  // namespace

ThermalisationFile::ThermalisationFile(const io::ResultDirectory& directory,
                                       const Configuration& first, const std::string& identity)
    : path_(directory.pieces(first.name) / "thermalisation.h5"),
      scratch_(directory.scratch()),
      identity_xml_(io::xml_escaped(identity)) {}

std::optional<ThermalisationFile::State> ThermalisationFile::load(const Lattice& lattice) const
    try {
  const comm::Communicator& ranks = lattice.communicator;
  if (!ranks.any(ranks.is_leader() && io::is_there(path_))) return std::nullopt;
  const std::string label = io::probe_gauge_file(path_, ranks).metadata.record_xml;
  const auto number = [&](std::string_view tag) {
    return io::parse<int>(io::xml_value(label, tag).value_or(""));
  };
  const std::optional<int> trajectories = number("trajectories");
  if (number("version") != thermalisation_version ||
      io::xml_value(label, "chain") != identity_xml_ || !trajectories) {
    return std::nullopt;
  }
  std::vector<double> tuning;
  std::istringstream words(std::string(io::xml_value(label, "tuning").value_or("")));
  for (std::string word; words >> word;) {
    const std::optional<double> value = io::parse<double>(word);
    if (!value) return std::nullopt;
    tuning.push_back(*value);
  }
  return State{*trajectories,
               std::any_cast<GaugeField>(
                   gauge_object().unpack(lattice, io::read_gauge_file(path_, lattice).links)),
               tuning};
} catch (const InputError& damage) {
  if (lattice.communicator.is_leader()) {
    log::warning(fmt::format("the thermalisation starts again, since it cannot go on from {}",
                             damage.what()));
  }
  return std::nullopt;
}

void ThermalisationFile::store(const State& state) const {
  const Lattice& lattice = state.links.lattice();
  if (lattice.communicator.is_leader()) {
    std::error_code reported_by_the_write;
    create_directories(path_.parent_path(), reported_by_the_write);
  }
  io::WriteOptions options{.format = io::FileFormat::hdf5, .scratch_directory = scratch_};
  options.metadata.record_xml = fmt::format(
      "{}<thermalisation><version>{}</version><trajectories>{}</trajectories><chain>{}</chain>"
      "<tuning>{}</tuning></thermalisation>",
      io::xml_declaration, thermalisation_version, state.trajectories, identity_xml_,
      fmt::join(state.tuning, " "));
  io::write_field_file(path_, lattice, to_records(state.links), options);
}

}  // namespace modqcd
