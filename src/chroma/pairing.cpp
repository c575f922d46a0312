#include "chroma/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

#include "base/errors.hpp"
#include "comm/streams/streams.hpp"

namespace modqcd::chroma {
namespace {

using comm::FieldKind;

constexpr std::array field_kinds{FieldKind::propagator, FieldKind::fermion, FieldKind::gauge};
constexpr int any_group = -1;

/// A transfer among those of all groups.
struct Step {
  Transfer transfer;
  int group;
  int other;  ///< the group at its other end, or any_group
  int queue = 0;
};

using Steps = std::list<Step*>;

class Matcher {
 public:
  explicit Matcher(const std::vector<GroupDeck>& decks) : decks_(decks), steps_(decks.size()) {
    for (int group = 0; group < count(); ++group) {
      for (const Element& element : parameters(group).at("InlineMeasurements").items()) {
        const std::string name = element.at("Name").text();
        if (name != send_name && name != receive_name) continue;
        const Transfer transfer(element);
        steps_[group].push_back({transfer, group, other_group(transfer)});
      }
    }
    for (int group = 0; group < count(); ++group) {
      for (const FieldKind kind : field_kinds) match(group, kind);
    }
  }

  [[nodiscard]] std::vector<Queues> queues() const {
    std::vector<Queues> all(count());
    for (int group = 0; group < count(); ++group) {
      std::vector<std::uint64_t> sent(count());
      for (const Step& step : steps_[group]) {
        if (step.transfer.is_send) {
          all[step.other].of_send[{group, sent[step.other]++}] = step.queue;
        } else {
          all[group].of_receive.push_back(step.queue);
        }
      }
    }
    return all;
  }

  /// Whether a group takes objects in an order that timing decides, and has other transfers too.
  /// No one rehearsal then shows how much room the senders need.
  [[nodiscard]] bool depends_on_timing() const {
    std::map<int, std::set<int>> senders;  // by queue
    for (const std::vector<Step>& steps : steps_) {
      for (const Step& step : steps) {
        if (step.transfer.is_send) senders[step.queue].insert(step.group);
      }
    }
    return std::ranges::any_of(steps_, [&](const std::vector<Step>& steps) {
      std::set<int> queues;
      bool has_choice = false;
      for (const Step& step : steps) {
        queues.insert(step.queue);
        has_choice = has_choice || (!step.transfer.is_send && senders[step.queue].size() > 1);
      }
      return has_choice && queues.size() > 1;
    });
  }

  /// Plays the decks through, and returns the steps at which groups are left waiting.
  [[nodiscard]] std::vector<const Step*> rehearse(int fields_in_flight) const {
    std::vector<std::size_t> done(count());
    std::vector<int> in_flight(count());
    std::multimap<int, int> offers;  // the sender, by queue
    const auto take_step = [&](const Step& step) {
      if (step.transfer.is_send) {
        if (in_flight[step.group] == fields_in_flight) return false;
        ++in_flight[step.group];
        offers.emplace(step.queue, step.group);
        return true;
      }
      if (!offers.contains(step.queue)) return false;
      --in_flight[offers.extract(offers.lower_bound(step.queue)).mapped()];
      return true;
    };

    std::vector<const Step*> waiting;
    for (bool moved = true; std::exchange(moved, false);) {
      waiting.clear();
      for (int group = 0; group < count(); ++group) {
        const std::vector<Step>& steps = steps_[group];
        for (; done[group] < steps.size() && take_step(steps[done[group]]); ++done[group]) {
          moved = true;
        }
        if (done[group] < steps.size()) waiting.push_back(&steps[done[group]]);
      }
    }
    return waiting;
  }

  /// "group 0 receives 'prop' (LatticePropagator) from group 1".
  [[nodiscard]] std::string describe(const Step& step) const {
    const bool sends = step.transfer.is_send;
    return fmt::format("{} {} '{}' ({}) {} {}", name(step.group), sends ? "sends" : "receives",
                       step.transfer.id.text(), type_name(step.transfer.type.kind),
                       sends ? "to" : "from", name(step.other));
  }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(decks_.size()); }
  [[nodiscard]] Element parameters(int group) const { return decks_[group].root.at("Param"); }

  [[nodiscard]] std::string name(int group) const {
    return group == any_group ? "any group" : fmt::format("group {}", decks_[group].colour);
  }

  [[nodiscard]] int other_group(const Transfer& transfer) const {
    if (!transfer.colour) return any_group;
    const auto found = std::ranges::find(decks_, *transfer.colour, &GroupDeck::colour);
    if (found != decks_.end()) return static_cast<int>(found - decks_.begin());
    std::string launched;
    for (int group = 0; group < count(); ++group) launched += (group > 0 ? ", " : "") + name(group);
    transfer.group.refuse(fmt::format("names group {} for '{}', but the launch has only {}",
                                      *transfer.colour, transfer.id.text(), launched));
  }

  template <class Condition>
  Steps select(const Condition& holds) {
    Steps chosen;
    for (std::vector<Step>& steps : steps_) {
      for (Step& step : steps) {
        if (holds(step)) chosen.push_back(&step);
      }
    }
    return chosen;
  }

  /// Receives that name their group choose first, so that "any" cannot take what they need.
  void match(int receiver, FieldKind kind) {
    Steps sends = select([&](const Step& step) {
      return step.transfer.is_send && step.other == receiver && step.transfer.type.kind == kind;
    });
    std::map<int, Steps, std::greater<>> receives;  // by sender, with any_group last
    for (Step& step : steps_[receiver]) {
      if (!step.transfer.is_send && step.transfer.type.kind == kind) {
        receives[step.other].push_back(&step);
      }
    }
    for (const auto& [sender, steps] : receives) assign(steps, sender, sends);
    if (!sends.empty()) refuse(*sends.front(), "whose deck has no receive left for it");
  }

  /// By id where that id is sent, and the rest in the order of sending.
  void assign(const Steps& receives, int sender, Steps& sends) {
    const auto is_eligible = [&](const Step* send) {
      return sender == any_group || send->group == sender;
    };
    std::map<std::string, int> queues;  // by id; that of the rest has none
    const auto take = [&](Step* receive, const std::string& id) {
      const auto send = std::ranges::find_if(sends, [&](const Step* step) {
        return is_eligible(step) && (id.empty() || step->transfer.id.text() == id);
      });
      if (send == sends.end()) return false;
      check_lattices(**send);
      receive->queue = (*send)->queue = queues.try_emplace(id, ++queue_count_).first->second;
      sends.erase(send);
      return true;
    };

    std::set<std::string> ids;
    for (const Step* send : sends) {
      if (is_eligible(send)) ids.insert(send->transfer.id.text());
    }
    // If all sends have the same id, it cannot tell them apart, so they are taken in the order in
    // which they become ready.
    const bool ids_matter = ids.size() > 1;
    Steps rest;
    for (Step* receive : receives) {
      const std::string id = receive->transfer.id.text();
      if (!ids_matter || !ids.contains(id) || !take(receive, id)) rest.push_back(receive);
    }
    for (Step* receive : rest) {
      if (take(receive, "")) continue;
      refuse(*receive, "but no such object is left among those sent to it");
    }
  }

  void check_lattices(const Step& send) const {
    const Coordinate here = parameters(send.group).at("nrow").coordinate();
    const Coordinate there = parameters(send.other).at("nrow").coordinate();
    if (here == there) return;
    refuse(send, fmt::format("whose lattice is {} and not {}", to_string(there), to_string(here)));
  }

  [[noreturn]] void refuse(const Step& step, const std::string& problem) const {
    step.transfer.id.refuse(fmt::format("does not pair up: {}, {}", describe(step), problem));
  }

  const std::vector<GroupDeck>& decks_;
  std::vector<std::vector<Step>> steps_;  ///< by group
  int queue_count_ = 0;
};

}  // namespace

StoredType StoredType::read(const Element& type) {
  std::vector<std::string> names;
  for (const FieldKind kind : field_kinds) {
    for (const char* suffix : {"", "F", "D"})
      names.push_back(std::string(type_name(kind)) + suffix);
  }
  const std::size_t chosen = type.choice({names.begin(), names.end()});
  return {field_kinds.at(chosen / 3), chosen % 3 == 1};
}

std::string_view type_name(FieldKind kind) {
  if (kind == FieldKind::gauge) return "Multi1dLatticeColorMatrix";
  if (kind == FieldKind::user) return "LatticeColorMatrix";  // a gauge rotation
  return kind == FieldKind::propagator ? "LatticePropagator" : "LatticeFermion";
}

Transfer::Transfer(const Element& element)
    : id(element.at("NamedObject").at("object_id")),
      is_send(element.at("Name").text() == send_name),
      type(StoredType::read(element.at("NamedObject").at("object_type"))),
      group(element.at("Group").at("color")) {
  if (group.text() != "any") {
    colour = group.integer(0);
  } else if (is_send) {
    group.refuse(fmt::format("is 'any', but the send of '{}' must name a group", id.text()));
  }
}

Pairing pair_up(const std::vector<GroupDeck>& decks) {
  const Matcher matcher(decks);
  // A sender that may run far ahead would fill its memory, so it gets only the room that it needs.
  const int least = matcher.depends_on_timing() ? comm::StreamOptions::most_fields_in_flight
                                                : comm::StreamOptions{}.fields_in_flight;
  for (int room = least;; room *= 2) {
    const std::vector<const Step*> waiting = matcher.rehearse(room);
    if (waiting.empty()) return {matcher.queues(), room};
    if (2 * room <= comm::StreamOptions::most_fields_in_flight) continue;
    std::string waits;
    for (const Step* step : waiting) waits += (waits.empty() ? "" : "; ") + matcher.describe(*step);
    waiting.front()->transfer.id.refuse(
        "does not pair up, as the groups would wait for each other: " + waits);
  }
}

}  // namespace modqcd::chroma
