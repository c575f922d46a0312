#pragma once

#include "chroma/measurements/hadrons/momenta.hpp"
#include "fields/field.hpp"

/// The parts of HADRON_SPECTRUM; docs/chroma-formulas.md has the formulas. All are collective.
namespace modqcd::chroma {

struct QuarkPair {
  const PropagatorField& first;
  const PropagatorField& second;
  Coordinate origin;
  int boundary_sign;  ///< in time; 0 if their records do not say
};

/// Adds an <elem> for each of Chroma's 17 baryons.
void write_baryons(const Writer& list, const QuarkPair& quarks, const Momenta& momenta,
                   bool adds_time_reversed);

/// Adds the nine vector and two axial currents at rest.
void write_currents(const Writer& parent, const QuarkPair& quarks, const GaugeField& links);

}  // namespace modqcd::chroma
