#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/command.hpp"
#include "app/job_arguments.hpp"
#include "app/stop_options.hpp"
#include "chroma/run_deck.hpp"

namespace modqcd::app {
namespace {

struct DeckArguments {
  std::string deck = "DATA";
  std::optional<std::string> output;
  std::string directory;
  chroma::DeckLaunch launch;
  StopOptions stop;

  /// As in Chroma, -cwd concerns only these files.
  [[nodiscard]] std::filesystem::path located(const std::string& file) const {
    return file.starts_with('.') ? file : (std::filesystem::path(directory) / file).string();
  }

  [[nodiscard]] chroma::DeckLaunch complete() const {
    chroma::DeckLaunch all = launch;
    all.deck = located(deck);
    if (output) all.output = located(*output);
    all.directory = directory;
    return all;
  }
};

/// Tuning that cannot change a result, with the number of values that each flag takes.
void add_ignored_flags(CLI::App& parser, std::vector<std::string>& seen) {
  const std::vector<std::pair<std::string, int>> flags{{"by", 1},
                                                       {"bz", 1},
                                                       {"c", 1},
                                                       {"sy", 1},
                                                       {"sz", 1},
                                                       {"pxy", 1},
                                                       {"pxyz", 1},
                                                       {"minct", 1},
                                                       {"l", 1},
                                                       {"chroma-l", 1},
                                                       {"V", 1},
                                                       {"p", 1},
                                                       {"poolsize", 1},
                                                       {"bind", 1},
                                                       {"iogeom", 4},
                                                       {"qmp-alloc-map", 4},
                                                       {"qmp-logic-map", 4},
                                                       {"qmp-nmpi", 1}};
  for (const auto& [name, values] : flags) {
    const std::string flag = "-" + name;
    parser
        .add_option_function<std::vector<std::string>>(
            name.size() == 1 ? flag : "-" + flag,
            [&seen, flag](const std::vector<std::string>& /*values*/) { seen.push_back(flag); })
        ->expected(values)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group("");
  }
}

}  // namespace

const CLI::App& add_deck_command(const Commands& commands) {
  const auto arguments = std::make_shared<DeckArguments>();
  CLI::App* parser = commands.parser.add_subcommand(
      "chroma", "Run a Chroma deck; 'modqcd -i DECK.xml -o OUT.xml' does the same");
  parser->add_option("-i,--chroma-i", arguments->deck, "This group's deck; by default DATA")
      ->type_name("DECK.xml");
  parser->add_option("-o,--chroma-o", arguments->output, "Its output; by default XMLDAT")
      ->type_name("OUT.xml");
  parser
      ->add_option("--cwd,--chroma-cwd", arguments->directory,
                   "The folder of the default deck and output; also -cwd")
      ->type_name("DIRECTORY");
  add_group_options(*parser, arguments->launch.options);
  add_extents(*parser, "--qmp-geom", arguments->launch.options.grid, "")->group("");
  arguments->stop.add_to(*parser, "Stop after this long with status 75, as on SIGUSR1");
  add_silence_limit(*parser, arguments->launch.options);
  add_ignored_flags(*parser, arguments->launch.ignored_flags);
  parser->footer(
      "QPhiX's and QDP++'s tuning flags are accepted, and do nothing.\n"
      "One group that solves and sends, and one that receives and contracts:\n"
      "  mpirun -n 1 modqcd -i receive.xml -o out0.xml -modcolor 0 : \\\n"
      "         -n 2 modqcd -i send.xml -o out1.xml -modcolor 1 -geom 1 1 1 2");
  parser->callback([arguments, &action = commands.action] {
    arguments->stop.start();
    action = [arguments](const comm::Communicator& world) {
      comm::stop_on_signal();
      agree_on_silence_limit(arguments->launch.options, {}, world);
      chroma::run_deck(arguments->complete(), world);
      return ExitStatus::done;
    };
  });
  return *parser;
}

}  // namespace modqcd::app
