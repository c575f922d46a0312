#pragma once

#include <optional>

#include "chroma/measurements/quarks/displacement.hpp"
#include "measurements/sources/smearing.hpp"

namespace modqcd::chroma {

/// What a <Source> or a <Sink> does to a quark: it smears and displaces it, on links that may be
/// smeared themselves, or it sums it over a wall.
class Shaping {
 public:
  /// The source is a point or a shell.
  static Shaping of_source(const Element& source, const ObjectName& links, Deck& deck);
  static Shaping of_sink(const Element& sink, const ObjectName& links, Deck& deck);

  /// The GaugeField that the calls below need.
  [[nodiscard]] const ObjectName& links() const { return links_; }
  [[nodiscard]] bool changes_quark() const { return smearing_ || displacement_ || is_wall_; }
  /// The complex numbers on a site that it holds beside the quark and the result.
  [[nodiscard]] int working_components() const;

  /// `only_slice` is where the whole quark lies, if there is one. Collective.
  [[nodiscard]] PropagatorField applied_to(const PropagatorField& quark, const GaugeField& links,
                                           std::optional<int> only_slice = {}) const;
  [[nodiscard]] PropagatorField applied_to(ColumnFunction quark, const GaugeField& links,
                                           std::optional<int> only_slice = {}) const;

 private:
  /// Reads what sources and sinks have in common. `sign` multiplies a displacement's length.
  void read(const Element& end, bool is_shell, int sign, Deck& deck);

  ObjectName links_;
  std::optional<Smearing> smearing_;
  std::optional<Displacement> displacement_;
  bool smears_first_ = true;
  bool is_wall_ = false;
};

}  // namespace modqcd::chroma
