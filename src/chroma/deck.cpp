#include "chroma/deck.hpp"

#include <fmt/core.h>

#include <system_error>
#include <utility>

#include "chroma/measurements/kinds.hpp"
#include "io/pending_file.hpp"

namespace modqcd::chroma {
namespace {

struct MeasurementKind {
  std::string_view name;
  std::unique_ptr<Task> (*make)(const Setup& setup);
};

constexpr std::array<MeasurementKind, 11> kinds{{{"MAKE_SOURCE", make_source},
                                                 {"PROPAGATOR", propagator},
                                                 {"SINK_SMEAR", sink_smear},
                                                 {"HADRON_SPECTRUM", hadron_spectrum},
                                                 {"PLAQUETTE", plaquette},
                                                 {"WILSON_FLOW", wilson_flow},
                                                 {"QIO_READ_NAMED_OBJECT", read_object},
                                                 {"QIO_WRITE_NAMED_OBJECT", write_object},
                                                 {"ERASE_NAMED_OBJECT", erase_object},
                                                 {send_name, send_object},
                                                 {receive_name, receive_object}}};

Coordinate read_lattice(const Element& root) {
  constexpr int longest = 1 << 12;
  if (root.tag() != "chroma") root.refuse("is the root, but that of a deck is <chroma>");
  const Element extents = root.at("Param").at("nrow");
  if (!Box{{1, 1, 1, 1}, {longest, longest, longest, longest}}.contains(extents.coordinate())) {
    extents.refuse(fmt::format("must have extents from 1 to {}", longest));
  }
  return extents.coordinate();
}

}  // namespace

Deck::Deck(std::string_view text, const std::string& name)
    : root(Element::parse(text, name)), lattice(read_lattice(root)) {
  objects_["default_gauge_field"] = add_configuration(*this);
  int number = 0;
  for (const Element& element : root.at("Param").at("InlineMeasurements").items()) {
    add_measurement(element, ++number);
  }
  for (const Element& element : root.unread()) {
    warn(element, "is not a tag that modqcd reads here, and is ignored");
  }
}

void Deck::add_measurement(const Element& element, int number) {
  Names names;
  for (const MeasurementKind& kind : kinds) names.push_back(kind.name);
  const MeasurementKind& kind = kinds.at(element.at("Name").choice(names));
  // There is one configuration, number 0, and every frequency divides that.
  if (const auto frequency = element.find("Frequency")) static_cast<void>(frequency->integer(1));
  const std::string task = fmt::format("{} {}", number, kind.name);
  tasks.add(task, kind.make({element, task, *this}));
}

const NamedObject& Deck::find(const Element& id) const {
  const auto found = objects_.find(id.text());
  if (found == objects_.end()) {
    id.refuse(fmt::format("names '{}', but there is no such object at this point", id.text()));
  }
  return found->second;
}

const NamedObject& Deck::find(const Element& id, comm::FieldKind kind) const {
  const NamedObject& object = find(id);
  if (object.kind != kind) {
    id.refuse(fmt::format("names '{}', which is a {} and not a {}", id.text(),
                          type_name(object.kind), type_name(kind)));
  }
  return object;
}

void Deck::define(const Element& id, NamedObject object) {
  if (!objects_.emplace(id.text(), std::move(object)).second) {
    id.refuse(fmt::format("names '{}', which exists already; erase it first", id.text()));
  }
}

void Deck::erase(const Element& id) {
  static_cast<void>(find(id));
  objects_.erase(id.text());
}

std::string Deck::output_file(const Element& name) {
  if (const auto cause = io::why_not_writable(name.text())) {
    name.refuse(fmt::format("names {}, which cannot be written: {}", name.text(), *cause));
  }
  if (!written.insert(resolved(name.text())).second) {
    warn(name, fmt::format("names {} again, so what was written there is replaced", name.text()));
  }
  return name.text();
}

void Deck::warn(const Element& place, const std::string& problem) {
  if (problems_.insert(place.tag() + problem).second) warnings.push_back(place.describe(problem));
}

std::filesystem::path resolved(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path full = weakly_canonical(absolute(file, error), error);
  return error ? file : full;
}

}  // namespace modqcd::chroma
