#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "chroma/exchange.hpp"
#include "chroma/generator.hpp"
#include "chroma/output.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd::chroma {

/// A field with a Header, under the id that a deck gave it.
struct NamedObject {
  comm::FieldKind kind = comm::FieldKind::gauge;
  ObjectName field;
  ObjectName header;
  /// Its record, where that is known before any work. It may lack what the links' file says.
  std::optional<std::string> foreseen_record{};
};

/// A deck as tasks, and what its measurements share. They keep references to it.
class Deck {
 public:
  /// Checks the deck and lowers it. Throws an InputError, which calls it `name`, for all that it
  /// asks and modqcd lacks.
  Deck(std::string_view text, const std::string& name);
  Deck(const Deck&) = delete;
  Deck& operator=(const Deck&) = delete;

  /// The object that `id` names at this point of the deck.
  [[nodiscard]] const NamedObject& find(const Element& id) const;
  [[nodiscard]] const NamedObject& find(const Element& id, comm::FieldKind kind) const;
  void define(const Element& id, NamedObject object);
  void erase(const Element& id);

  /// The file that `name` gives, which the deck is going to write.
  std::string output_file(const Element& name);
  /// Each problem is told once, with the first place where it stands.
  void warn(const Element& place, const std::string& problem);

  const Element root;
  const Coordinate lattice;
  Generator generator;  ///< once the links have been made
  Configuration configuration;
  TaskGraph tasks;
  bool solves = false;
  bool has_received = false;  ///< so far; another group may then have written files for this one
  std::set<std::filesystem::path> written;
  std::set<std::filesystem::path> xml_files;  ///< those among them that hold a measurement's output
  std::vector<Element> object_files;          ///< the names of the files that objects are read from
  std::vector<std::string> warnings;

  Output output;
  Exchange exchange;

 private:
  void add_measurement(const Element& element, int number);

  std::map<std::string, NamedObject> objects_;
  std::set<std::string> problems_;
};

/// Equal for all names of one file, whether it exists or not.
std::filesystem::path resolved(const std::filesystem::path& file);

}  // namespace modqcd::chroma
