#pragma once

#include <optional>
#include <string>

#include "chroma/element.hpp"
#include "chroma/writer.hpp"

/// The XML that goes with a named object, into files and to other groups. Each measurement adds its
/// parameters to the record of the object that it starts from.
namespace modqcd::chroma {

struct Header {
  std::string file_xml;
  std::string record_xml;
};

/// For an object that a measurement with this output tag has made.
Header header_from(const std::string& maker, std::string record_xml);

/// Says which step of Chroma's workflow has made an object of a propagator's shape.
enum class Stage { source, propagator, smeared_sink, sequential_source, sequential_propagator };

/// The root of a record. Refuses `id`, which names the object, unless it is at one of these
/// stages.
Element open_record(const std::string& record_xml, std::initializer_list<Stage> stages,
                    const Element& id);

/// Of a source or a sink. A sink is one of the first three.
enum class Shape { point, shell, wall, z2_wall, partial_wall, plane_wave };

Shape source_shape(const Element& source);
Shape sink_shape(const Element& sink);
bool is_wall(Shape shape);

/// The point from which correlators count positions and times, given a <Source>.
Coordinate source_origin(const Element& source, const Coordinate& lattice);

/// The same, given the root of a record that has a <PropSource>. Refuses one that does not decay in
/// time.
Coordinate recorded_origin(const Element& record, const Coordinate& lattice);

/// Refuses a direction of decay other than time.
void require_time(const Element& direction);

/// These take a <FermionAction>.
double quark_mass(const Element& action);
std::optional<Element> find_boundary(const Element& action);

/// The time boundary in a record that has a <ForwardProp>, or 0 if the record does not say.
int recorded_boundary(const Element& record);

/// Adds the group of a record that holds a <Sink>.
void write_sink(const Writer& parent, const std::string& tag, const Element& sink);

/// Passes on those of these groups that an earlier record has.
void copy_groups(const Writer& to, const Element& record, std::initializer_list<const char*> tags);

}  // namespace modqcd::chroma
