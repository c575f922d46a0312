// The decks of one launch, from their text to their tasks and pairs. A form feed parts the decks,
// whose colours count from 0.

#include <algorithm>
#include <cstring>
#include <sstream>

#include "base/errors.hpp"
#include "chroma/deck.hpp"
#include "fuzz/fuzz_support.hpp"
#include "fuzz/text_mutator.hpp"
#include "schedule/memory.hpp"

namespace modqcd::fuzz {
namespace {

/// Whether any text could name a file outside the working directory.
bool has_path(const chroma::Element& root) {
  return !root.node()
              .find_node([](pugi::xml_node node) { return std::strchr(node.value(), '/'); })
              .empty();
}

void check_order(const TaskGraph& tasks) {
  for (int task = 0; task < tasks.size(); ++task) {
    for (const ObjectName& input : tasks[task].task->inputs(0)) {
      const int maker = tasks.find(input.task).value_or(task);
      require(maker < task && input.output < std::ssize(tasks[maker].declaration.outputs),
              "each input has been made before");
    }
  }
}

void try_launch(std::istream& texts) {
  std::vector<chroma::GroupDeck> decks;
  for (std::string text; std::getline(texts, text, '\f');) {
    if (has_path(chroma::Element::parse(text, "deck.xml"))) return;
    const chroma::Deck deck(text, "deck.xml");
    check_order(deck.tasks);
    require(peak_bytes_in_order(plan_in_order(deck.tasks), deck.tasks, {256}) > 0,
            "the links take memory");
    decks.push_back({static_cast<int>(decks.size()), deck.root});
  }
  for (const chroma::Queues& queues : pair_up(decks).queues) {
    std::vector<int> sent;
    for (const auto& send : queues.of_send) sent.push_back(send.second);
    require(std::ranges::is_permutation(sent, queues.of_receive), "each send has its receive");
  }
}

}  // namespace

void try_input(std::string_view input) {
  const InScratchFolder here;
  std::istringstream texts{std::string(input)};
  try {
    try_launch(texts);
  } catch (const InputError& refusal) {
    const std::string_view message = refusal.what();
    require(message.starts_with("deck.xml") || message.starts_with("the record of"),
            "the place is named");
  }
}

}  // namespace modqcd::fuzz
