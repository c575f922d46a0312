// The command lines of `modqcd inspect` and `modqcd convert`.
#include <algorithm>
#include <memory>
#include <vector>

#include "app/command.hpp"
#include "app/commands/field_files.hpp"
#include "app/json_output.hpp"

namespace modqcd::app {
namespace {

/// An option whose value is one of `names`. `store` is given its place among them.
template <class Names, class Store>
void add_choice(CLI::App& parser, const std::string& option, const Names& choices, Store store,
                const std::string& help) {
  const std::vector<std::string> names(choices.begin(), choices.end());
  const auto choose = [store, names](const std::string& name) {
    store(static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin()));
  };
  parser.add_option_function<std::string>(option, choose, help)->check(CLI::IsMember(names));
}

void add_input(CLI::App& parser, const std::string& name, FieldInput& input) {
  parser.add_option(name, input.file, "A NERSC, ILDG, SciDAC, MILC, openQCD or HDF5 file")
      ->required();
  add_extents(parser, "--lattice", input.selection.lattice,
              "The extents of a file that states none");
  parser.add_flag_callback(
      "--propagator", [&input] { input.selection.type = comm::RecordType::propagator(); },
      "The file holds a propagator, not a gauge field");
  parser
      .add_option("--dataset", input.selection.dataset,
                  "One of several fields: a path in HDF5, or a number from 0 in SciDAC")
      ->type_name("NAME");
  add_extents(parser, "--geom", input.grid, "The process grid; also -geom");
}

template <class Arguments>
void act_on_all_ranks(CLI::App& parser, const Commands& commands,
                      const std::shared_ptr<Arguments>& arguments,
                      void (*act)(const Arguments&, const comm::Communicator&)) {
  parser.callback([commands, arguments, act] {
    commands.action = [arguments, act](const comm::Communicator& world) {
      act(*arguments, world);
      return ExitStatus::done;
    };
  });
}

void add_inspect_command(const Commands& commands) {
  const auto arguments = std::make_shared<Inspection>();
  CLI::App& parser = *commands.parser.add_subcommand("inspect", "Verify and describe a field file");
  add_input(parser, "FILE", arguments->input);
  add_json_flag(parser, arguments->as_json);
  parser.footer(
      "Checks the size, checksum, plaquette and unitarity; a file that fails gives status 2.\n"
      "Under mpirun, any number of ranks share the work and the memory:\n"
      "  mpirun -n 4 modqcd inspect ckpoint_lat.1000");
  act_on_all_ranks(parser, commands, arguments, inspect);
}

void add_convert_command(const Commands& commands) {
  const auto arguments = std::make_shared<Conversion>();
  CLI::App& parser =
      *commands.parser.add_subcommand("convert", "Write a field file in another format");
  add_input(parser, "IN", arguments->input);
  parser
      .add_option("OUT", arguments->output,
                  "The file to write; it appears only once it is verified")
      ->required();
  io::WriteOptions& options = arguments->options;
  add_choice(
      parser, "--format", io::format_names,
      [arguments](int i) { arguments->format = static_cast<io::FileFormat>(i); },
      "OUT's format; by default the one that its extension suggests, or else that of IN");
  add_choice(
      parser, "--precision", std::array{"32", "64"},
      [&options](int i) { options.precision = i == 0 ? 32 : 64; },
      "OUT's precision; by default that of IN, if OUT's format has it");
  add_choice(
      parser, "--byte-order", std::array{"big", "little"},
      [&options](int i) { options.byte_order = i == 0 ? std::endian::big : std::endian::little; },
      "OUT's byte order; by default big for nersc, and little for milc and hdf5");
  add_choice(
      parser, "--rows", std::array{"2", "3"}, [&options](int i) { options.rows = 2 + i; },
      "How many rows of each link a nersc file stores; 3 by default");
  add_choice(
      parser, "--layout", io::scidac_layout_names,
      [&options](int i) { options.scidac_layout = static_cast<io::ScidacLayout>(i); },
      "The program for which a scidac file is laid out; Chroma by default");
  parser.footer(
      "IN is verified as by 'modqcd inspect'.\n"
      "Under mpirun, any number of ranks share the work and the memory:\n"
      "  mpirun -n 4 modqcd convert ckpoint_lat.1000 lat.1000.ildg --precision 32");
  act_on_all_ranks(parser, commands, arguments, convert);
}

}  // namespace

void add_file_commands(const Commands& commands) {
  add_inspect_command(commands);
  add_convert_command(commands);
}

}  // namespace modqcd::app
