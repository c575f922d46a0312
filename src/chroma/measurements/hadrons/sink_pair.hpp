#pragma once

#include <array>
#include <optional>
#include <string>

#include "chroma/measurement.hpp"

namespace modqcd::chroma {

/// What the records of two propagators with sinks say. Both start on one time slice.
struct SinkPair {
  using Inputs = std::array<PropagatorInput, 2>;

  struct Line {
    Line(Element object_id, Element root, const Coordinate& lattice);

    Element id;
    Element record;
    Element source;
    Element sink;
    Coordinate origin;
    std::string source_kind;  ///< as the tags of the output have it
    std::string sink_kind;
    double mass;
    int boundary_sign;
  };

  SinkPair(Line first_line, Line second_line);
  SinkPair(const Inputs& inputs, const TaskContext& context);
  /// Nothing unless both records are known before any work.
  static std::optional<SinkPair> foreseen(const Inputs& inputs, const Coordinate& lattice);

  /// Refuses the second id unless the two agree in `what`.
  void require(bool is_same, const char* what) const;

  void write_masses(const Writer& parent) const;
  void write_records(const Writer& parent) const;
  void write_types(const Writer& parent) const;

  Line first;
  Line second;
};

/// Adds Σ |S|² on each slice, for both. Collective.
void write_norms(const Writer& parent, const SinkPair::Inputs& inputs, const TaskContext& context);

}  // namespace modqcd::chroma
