#pragma once

#include <optional>
#include <vector>

#include "chroma/deck.hpp"
#include "fields/algebra/gamma.hpp"
#include "fields/field.hpp"

namespace modqcd::chroma {

/// A covariant shift of a quark, or a sum of covariant derivatives with gamma matrices.
class Displacement {
 public:
  /// weight Γ ∇…∇, of which the first direction acts first.
  struct Term {
    double weight;
    Gamma gamma;
    std::vector<int> directions;
  };

  /// The propagators that it holds at a time, beside its argument and its result.
  static constexpr int working_fields = 3;

  /// From a point or shell <Source> or <Sink>. `sign` multiplies the length. Nothing if the quark
  /// stays as it is.
  static std::optional<Displacement> read(const Element& end, int sign, Deck& deck);

  /// Collective.
  PropagatorField operator()(const PropagatorField& quark, const GaugeField& links) const;

 private:
  static std::optional<Displacement> read_shift(const Element& group, int sign, int longest);

  int length_ = 0;
  int direction_ = 0;        ///< of a shift
  std::vector<Term> terms_;  ///< none for a shift
};

}  // namespace modqcd::chroma
