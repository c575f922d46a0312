#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "chroma/element.hpp"
#include "comm/records/field_description.hpp"

/// Every rank reads the sends and receives of all decks, and pairs them up before any work.
namespace modqcd::chroma {

inline constexpr std::string_view send_name = "QMOD_SEND_NAMED_OBJECT";
inline constexpr std::string_view receive_name = "QMOD_RECEIVE_NAMED_OBJECT";

/// What an <object_type> says.
struct StoredType {
  comm::FieldKind kind = comm::FieldKind::gauge;
  bool is_single = false;

  static StoredType read(const Element& type);
};

/// Chroma's name, such as "LatticePropagator".
std::string_view type_name(comm::FieldKind kind);

/// A send or a receive.
struct Transfer {
  explicit Transfer(const Element& element);

  Element id;
  bool is_send;
  StoredType type;
  Element group;
  std::optional<int> colour;  ///< of the other group; none for "any"
};

struct GroupDeck {
  int colour = 0;
  Element root;
};

/// Says which sends each of a group's receives may take. Interchangeable sends form a queue, and a
/// receive takes the first send of its queue that is offered.
struct Queues {
  /// A send is known by its group and by how many that group has sent here before.
  using Send = std::pair<int, std::uint64_t>;

  std::map<Send, int> of_send;
  std::vector<int> of_receive;  ///< in the deck's order
};

struct Pairing {
  std::vector<Queues> queues;  ///< by group
  /// How many objects a group must be able to send before the first of them is received.
  int fields_in_flight = 0;
};

/// Throws an InputError that names an object and its groups if the decks cannot all finish.
Pairing pair_up(const std::vector<GroupDeck>& decks);

}  // namespace modqcd::chroma
