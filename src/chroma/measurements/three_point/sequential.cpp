#include "chroma/measurements/three_point/sequential.hpp"

#include "chroma/measurements/hadrons/momenta.hpp"
#include "fields/columns.hpp"
#include "kernels/contractions/meson.hpp"

namespace modqcd::chroma {

SinkPlace::SinkPlace(const Element& parameters, const Coordinate& lattice)
    : group(parameters),
      type(group.at(group.tag() == "Param" ? "seq_src" : "SeqSourceType")),
      slice(group.at("t_sink").integer(0, lattice[time_direction] - 1)),
      momentum(read_momentum(group.at("sink_mom"))) {
  if (const auto direction = group.find("j_decay")) require_time(*direction);
}

SinkPlace SinkPlace::of_record(const Element& record, const Coordinate& lattice) {
  return {record.at("SeqSource").at("SeqSource"), lattice};
}

int read_gamma_number(const Element& number) {
  return number.integer(0, numbered_gammas - 1);
}

std::complex<double> loop_back(const PropagatorField& sequential, const Gamma& insertion,
                               const Coordinate& origin) {
  const PropagatorField point = from_columns(
      sequential.lattice(),
      [&](int column, const FermionField& field) { set_point_source(field, origin, column); });
  const GammaPair pair{{}, insertion};
  return meson_correlators(point, sequential, {&pair, 1}, {.origin = origin}).front();
}

}  // namespace modqcd::chroma
