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
  /// Checks the deck and lowers it. Throws one InputError, which calls it `name`, with all its
  /// obstacles: what is wrong in it, and what it asks and modqcd lacks.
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
  /// The same for a name that is made from the text of `place`.
  std::string output_file(const Element& place, const std::string& file);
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
  /// Each <invType> that is not the solver that runs, with the name of the one that does.
  std::set<std::pair<std::string, std::string>> replaced_solvers;

  Output output;
  Exchange exchange;

 private:
  /// An id without an object is one that a refused element may have made or erased.
  using Objects = std::map<std::string, std::optional<NamedObject>>;

  void add_measurement(const Element& element, int number);
  void refuse_if_obstructed(const std::string& name) const;
  [[nodiscard]] Objects::const_iterator entry(const Element& id) const;

  Objects objects_;
  std::vector<std::string> obstacles_;
  std::set<std::string> problems_;
};

/// Equal for all names of one file, whether it exists or not.
std::filesystem::path resolved(const std::filesystem::path& file);

}  // namespace modqcd::chroma
