#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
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
  /// Checks the deck and makes its tasks. Throws one InputError, which calls the deck `name` and
  /// lists all *obstacles*: the deck's mistakes, and what it asks for that modqcd lacks.
  Deck(std::string_view text, const std::string& name);
  Deck(const Deck&) = delete;
  Deck& operator=(const Deck&) = delete;

  /// Reads a part of the deck. If that refuses it, the obstacle is noted and the check goes on.
  void attempt(const std::function<void()>& read);

  /// The object that `id` names at this point of the deck. After an obstacle it may be a dummy.
  [[nodiscard]] NamedObject find(const Element& id, comm::FieldKind kind);
  void define(const Element& id, NamedObject object);
  void erase(const Element& id);

  /// The file that `name` gives, which the deck is going to write.
  std::string output_file(const Element& name) { return output_file(name, name.text()); }
  /// As above, for a file whose name is built from the text of `place`.
  std::string output_file(const Element& place, const std::string& file);
  /// Warns of each problem once, and names the first place where it occurs.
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
  /// Each <invType> that is not the solver that runs, with the name of the one that does.
  std::set<std::pair<std::string, std::string>> replaced_solvers;

  Output output;
  Exchange exchange;

 private:
  /// An id has no object if an element that was refused might have made or erased it.
  using Objects = std::map<std::string, std::optional<NamedObject>>;

  void add_measurement(const Element& element, int number);
  void refuse_if_obstructed(const std::string& name) const;
  [[nodiscard]] Objects::const_iterator entry(const Element& id) const;

  Objects objects_;
  std::vector<std::string> obstacles_;
  std::set<std::string> problems_;
};

/// A path that is the same for all names of one file, whether or not the file exists.
std::filesystem::path resolved(const std::filesystem::path& file);

}  // namespace modqcd::chroma
