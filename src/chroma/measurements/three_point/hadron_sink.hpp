#pragma once

#include <optional>
#include <span>

#include "chroma/measurements/hadrons/baryon_spins.hpp"
#include "chroma/measurements/three_point/sequential.hpp"

namespace modqcd::chroma {

/// The hadron that a <SeqSourceType> names, on its sink's slice. All fields have the sink's
/// smearing. docs/chroma-formulas.md has the formulas.
class HadronSink {
 public:
  explicit HadronSink(SinkPlace place);

  [[nodiscard]] const SinkPlace& place() const { return place_; }
  /// How many propagators the source is made of.
  [[nodiscard]] std::size_t spectators() const;

  /// The sequential source, before it is smeared itself. `boundary` is the quarks' in time.
  [[nodiscard]] PropagatorField source(std::span<const PropagatorField> quarks,
                                       const Coordinate& origin, int boundary) const;

  /// What `loop_back` of that source's solution should give. Collective.
  [[nodiscard]] std::complex<double> two_point(const PropagatorField& first,
                                               const PropagatorField& second,
                                               const Coordinate& origin, int insertion) const;

 private:
  struct OpenBaryon {
    bool is_delta;
    bool opens_up_quark;
    SpinMatrix projector;
    SpinMatrix diquark;
  };

  bool read_meson();
  bool read_baryon();

  SinkPlace place_;
  std::optional<OpenBaryon> baryon_;
  Gamma at_sink_;         ///< of a meson
  bool is_pion_ = false;  ///< whether it has γ5 at its source, where all others have 1
};

}  // namespace modqcd::chroma
