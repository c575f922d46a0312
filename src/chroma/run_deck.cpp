#include "chroma/run_deck.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "chroma/deck.hpp"
#include "comm/launch/own_program.hpp"
#include "comm/launch/stop_request.hpp"
#include "io/file_survey.hpp"
#include "io/text_file.hpp"
#include "run/node_resources.hpp"
#include "run/step_runner.hpp"
#include "schedule/memory.hpp"

namespace modqcd::chroma {
namespace {

constexpr std::size_t largest_deck_mib = 64;

/// The pieces of a text that are each ended by '\0'.
std::vector<std::string> pieces(const std::string& text) {
  std::vector<std::string> found;
  for (std::size_t start = 0; start < text.size(); start += found.back().size() + 1) {
    found.emplace_back(text.c_str() + start);
  }
  return found;
}

/// Each leader's list, by group.
std::vector<std::vector<std::string>> gather_lists(const comm::Groups& groups,
                                                   const std::vector<std::string>& list) {
  std::string text;
  for (const std::string& item : list) text += item + '\0';
  std::vector<std::vector<std::string>> lists;
  for (const std::string& all : groups.gather_from_leaders(text)) lists.push_back(pieces(all));
  return lists;
}

void check_launch(const std::string& text, const comm::Groups& groups) {
  const std::string leaders_text = groups.communicator().broadcast_text(text);
  groups.world().agree([&] {
    if (text == leaders_text) return;
    throw InputError(
        fmt::format("the ranks of {} have different decks; give each deck a -modcolor "
                    "of its own",
                    groups.own().name));
  });
  if (comm::meet_outsiders()) {
    throw InputError("a deck cannot share its launch with a code that uses libmodqcd");
  }
}

/// Equal for decks that start from the same links.
std::string describe_links(const Deck& deck) {
  if (!deck.configuration.gauge_file.empty()) return resolved(deck.configuration.gauge_file);
  if (deck.configuration.name == "UNIT") return "UNIT";
  return deck.configuration.name + ", which ends at seed " +
         to_string(deck.generator.digits(), " ");
}

/// Warns if a sender's deck has other links than this one. It is easy to edit only one of the two,
/// and the receiver would then silently smear with the wrong links.
void compare_links(Deck& deck, const Pairing& pairing, const comm::Groups& groups) {
  const auto links = groups.gather_from_leaders(describe_links(deck));
  for (const auto& entry : pairing.queues[groups.own_index()].of_send) {
    const int sender = entry.first.first;
    if (links[sender] == links[groups.own_index()]) continue;
    deck.warn(deck.root.at("Cfg"), fmt::format("differs from that of {}, which sends here: {}",
                                               groups[sender].name, links[sender]));
  }
}

/// An object may be written to a file that some deck reads, but XML may not.
void check_object_files(const Deck& deck, const std::filesystem::path& output,
                        const comm::Groups& groups) {
  std::vector<std::string> own(deck.xml_files.begin(), deck.xml_files.end());
  own.push_back(resolved(output));
  std::set<std::string> xml_files;
  for (const auto& files : gather_lists(groups, own)) xml_files.insert(files.begin(), files.end());
  groups.world().agree([&] {
    for (const Element& file : deck.object_files) {
      if (!xml_files.contains(resolved(file.text()))) continue;
      file.refuse("names a file that the output would replace; choose another name for that");
    }
  });
}

Pairing pair_decks(const std::string& text, const DeckLaunch& launch, const comm::Groups& groups) {
  const auto texts = groups.gather_from_leaders(text);
  const auto names = groups.gather_from_leaders(launch.deck.string());
  std::vector<GroupDeck> decks;
  for (int group = 0; group < groups.count(); ++group) {
    decks.push_back({groups[group].colour, Element::parse(texts[group], names[group])});
  }
  return pair_up(decks);
}

/// Nothing that is written may take the place of a deck, of links, or of another output.
void check_files(const Deck& deck, const DeckLaunch& launch, const std::filesystem::path& output,
                 const comm::Groups& groups) {
  std::vector<std::string> outputs(deck.written.begin(), deck.written.end());
  if (!is_other(status(output))) outputs.push_back(resolved(output));  // /dev/null may be shared
  const auto all_outputs = gather_lists(groups, outputs);
  const auto all_inputs =
      gather_lists(groups, {resolved(launch.deck), resolved(deck.configuration.gauge_file)});

  std::map<std::string, std::string> uses;
  for (int group = 0; group < groups.count(); ++group) {
    for (const std::string& file : all_inputs[group]) uses[file] = groups[group].name + " reads";
  }
  for (int group = 0; group < groups.count(); ++group) {
    for (const std::string& file : all_outputs[group]) {
      const auto [use, is_new] = uses.emplace(file, groups[group].name + " also writes");
      if (is_new) continue;
      throw InputError(fmt::format("{} would write {}, which {}; choose another name",
                                   groups[group].name, file, use->second));
    }
  }
}

/// Once for the launch, however many groups have the same to say.
void tell_user(const Deck& deck, const DeckLaunch& launch, const comm::Groups& groups) {
  const auto all_flags = gather_lists(groups, launch.ignored_flags);
  const auto all_warnings = gather_lists(groups, deck.warnings);
  std::vector<std::string> replaced;
  for (const auto& [asked, own] : deck.replaced_solvers) replaced.push_back(own + " for " + asked);
  const auto all_replaced = gather_lists(groups, replaced);
  if (!groups.world().is_leader()) return;
  std::set<std::string> told;
  std::string flags;
  std::string solvers;
  for (int group = 0; group < groups.count(); ++group) {
    for (const std::string& flag : all_flags[group]) {
      if (told.insert(flag).second) flags += " " + flag;
    }
    for (const std::string& solver : all_replaced[group]) {
      if (told.insert(solver).second) solvers += (solvers.empty() ? "" : ", ") + solver;
    }
    for (const std::string& warning : all_warnings[group]) {
      if (told.insert(warning).second) log::warning(warning);
    }
  }
  if (!solvers.empty()) log::note("modqcd runs its own solver to the same residual: " + solvers);
  if (!flags.empty()) log::note("these flags of QPhiX, QDP++ or QMP do nothing here:" + flags);
}

/// The element of the deck that a step belongs to, or prepares.
std::string element_of(int step, const Plan& plan, const TaskGraph& tasks) {
  while (!tasks[plan.steps[step].task].declaration.is_measurement) ++step;
  return tasks[plan.steps[step].task].name;
}

/// A deck says itself what runs where and when, so its steps need no scheduler. If it is stopped,
/// this gives the first element that is not done.
std::optional<std::string> work(const Deck& deck, const Plan& plan, const Lattice& lattice,
                                const std::string& group) {
  const std::vector configurations{deck.configuration};
  StepRunner runner(deck.tasks, plan, configurations, lattice, comm::is_stop_requested);
  const std::vector<std::vector<int>> freed = last_uses(plan);
  Stopwatch stopwatch;
  std::string remarks;
  for (int step = 0; step < std::ssize(plan.steps); ++step) {
    if (lattice.communicator.any(comm::is_stop_requested()))
      return element_of(step, plan, deck.tasks);
    std::string progress;
    try {
      progress = runner.run({0, step}).progress;
    } catch (const StoppedEarly&) {
      return element_of(step, plan, deck.tasks);
    }
    for (const int object : freed[step]) runner.free({0, object});

    // A line for each element of the deck, with what the tasks that prepared it have said.
    const TaskGraph::Entry& task = deck.tasks[plan.steps[step].task];
    if (!progress.empty()) remarks += progress + ", ";
    if (!lattice.communicator.is_leader() || !task.declaration.is_measurement) continue;
    log::info(fmt::format("{}: {}: {}{:.1f} s", group, task.name, remarks, stopwatch.seconds()));
    remarks.clear();
    stopwatch = {};
  }
  return std::nullopt;
}

}  // namespace

void run_deck(const DeckLaunch& launch, const comm::Communicator& world) {
  std::string text;
  std::optional<Deck> deck;
  world.agree([&] { text = io::read_text_file(launch.deck, "deck", largest_deck_mib); });
  const comm::Groups groups(world, launch.options.colour);
  world.agree([&] {
    io::FileSurvey(groups.communicator(), 0).agree([&] { deck.emplace(text, launch.deck); });
  });
  check_same_version(groups);
  check_launch(text, groups);

  const Pairing pairing = pair_decks(text, launch, groups);
  const Lattice lattice = split_lattice(deck->lattice, groups, deck->solves, launch.options.grid);
  const std::filesystem::path output = launch.output.value_or(
      launch.directory /
      (groups.count() > 1 ? fmt::format("XMLDAT.{}", groups.own().colour) : "XMLDAT"));
  check_files(*deck, launch, output, groups);
  check_object_files(*deck, output, groups);
  compare_links(*deck, pairing, groups);
  tell_user(*deck, launch, groups);

  const Runtime runtime(share_of_node(world, deck->solves));
  const RankShare rank = share_of(lattice.decomposition, back_end().is_gpu);
  const Plan plan = plan_in_order(deck->tasks);
  check_fit({.fields = peak_bytes_in_order(plan, deck->tasks, rank)}, groups, runtime);
  const bool is_leader = lattice.communicator.is_leader();
  world.agree([&] {
    if (is_leader) deck->output.open(output, deck->root.tag());
  });
  if (is_leader) {
    log::info(fmt::format("{}: {} to {}, -geom {}, {}", groups.own().name, launch.deck.string(),
                          output.string(), to_string(lattice.decomposition.grid, " "),
                          runtime.description()));
  }

  deck->exchange.connect(groups, pairing);
  const auto stopped_before = work(*deck, plan, lattice, groups.own().name);
  if (is_leader) deck->output.finish(stopped_before);
  deck->exchange.finish();
  // No rank may end the launch before every output is closed.
  if (world.any(stopped_before.has_value())) {
    throw StoppedEarly(
        "stopped on request; an output that is not complete says so in <stopped_before>");
  }
}

}  // namespace modqcd::chroma
