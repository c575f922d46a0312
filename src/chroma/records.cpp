#include "chroma/records.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "chroma/writer.hpp"

namespace modqcd::chroma {

Header header_from(const std::string& maker, std::string record_xml) {
  const Writer file(maker);
  file.add("id", 0);
  return {file.text(), std::move(record_xml)};
}

Element open_record(const std::string& record_xml, Stage stage, const Element& id) {
  constexpr std::array roots{"MakeSource", "Propagator", "SinkSmear"};
  constexpr std::array makers{"MAKE_SOURCE", "PROPAGATOR", "SINK_SMEAR"};
  const auto wanted = static_cast<std::size_t>(stage);
  const auto root = Element::try_parse(record_xml);
  if (!root || root->tag() != roots.at(wanted)) {
    id.refuse(fmt::format("names '{}', whose record is {}, but it needs one that {} has made",
                          id.text(), root ? "a <" + root->tag() + ">" : "not XML",
                          makers.at(wanted)));
  }
  return Element::parse(record_xml, fmt::format("the record of '{}'", id.text()));
}

Shape source_shape(const Element& source) {
  const Names names{"POINT_SOURCE", "SHELL_SOURCE", "WALL_SOURCE", "RAND_Z2_WALL_SOURCE"};
  return static_cast<Shape>(source.at("SourceType").choice(names));
}

Shape sink_shape(const Element& sink) {
  return static_cast<Shape>(sink.at("SinkType").choice({"POINT_SINK", "SHELL_SINK", "WALL_SINK"}));
}

bool is_wall(Shape shape) {
  return shape == Shape::wall || shape == Shape::z2_wall;
}

Coordinate source_origin(const Element& source, const Coordinate& lattice) {
  require_time(source.at("j_decay"));
  if (is_wall(source_shape(source))) {
    return {0, 0, 0, source.at("t_source").integer(0, lattice[time_direction] - 1)};
  }
  const Element position = source.at("t_srce");
  if (!Box{{}, lattice}.contains(position.coordinate())) {
    position.refuse(fmt::format("lies outside the {} lattice", to_string(lattice)));
  }
  return position.coordinate();
}

void require_time(const Element& direction) {
  direction.require({"3"});
}

double quark_mass(const Element& action) {
  if (action.find("Mass") && action.find("Kappa")) action.refuse("has both <Mass> and <Kappa>");
  if (const auto mass = action.find("Mass")) return mass->real();
  if (const auto kappa = action.find("Kappa")) return 1 / (2 * kappa->positive_real()) - dimensions;
  action.refuse("lacks both <Mass> and <Kappa>");
}

std::optional<Element> find_boundary(const Element& action) {
  const Element state = action.find("FermState").value_or(action);
  return state.find("FermionBC").value_or(state).find("boundary");
}

}  // namespace modqcd::chroma
