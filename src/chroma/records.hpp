#pragma once

#include <optional>
#include <string>

#include "chroma/element.hpp"

/// The XML that goes with a named object, into files and to other groups. Each measurement adds its
/// parameters to the record of the object that it starts from.
namespace modqcd::chroma {

struct Header {
  std::string file_xml;
  std::string record_xml;
};

/// For an object that a measurement with this output tag has made.
Header header_from(const std::string& maker, std::string record_xml);

/// How far a propagator-shaped object has come.
enum class Stage { source, propagator, smeared_sink };

/// The root of a record. Refuses `id`, which names the object, unless it is at that stage.
Element open_record(const std::string& record_xml, Stage stage, const Element& id);

/// Of a source or a sink. Only a source can be a Z2 wall.
enum class Shape { point, shell, wall, z2_wall };

Shape source_shape(const Element& source);
Shape sink_shape(const Element& sink);
bool is_wall(Shape shape);

/// From which correlators count positions and times, given a <Source>.
Coordinate source_origin(const Element& source, const Coordinate& lattice);

/// Refuses a direction of decay other than time.
void require_time(const Element& direction);

/// These take a <FermionAction>.
double quark_mass(const Element& action);
std::optional<Element> find_boundary(const Element& action);

}  // namespace modqcd::chroma
