#include "fields/profiles.hpp"

#include <algorithm>
#include <numbers>

#include "fields/field_records.hpp"

namespace modqcd {

Profile::Profile(const Lattice& lattice, const Function& value) : Field(lattice, 1, 0) {
  const Box box = lattice.local_box();
  SiteRecords records(box, record_bytes(1, RecordPrecision::full));
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] += box.origin[mu];
    records.as<std::complex<double>>()[site] = value(x);
  }
  copy_from_records(*this, records);
}

std::complex<double> PlaneWave::operator()(const Coordinate& x) const {
  double turns = 0;
  for (int mu = 0; mu < dimensions; ++mu) turns += n[mu] * (x[mu] - origin[mu]) / lattice[mu];
  return std::polar(1.0, 2 * std::numbers::pi * turns);
}

Profile wave_on_slice(const Lattice& lattice, const std::array<int, 3>& momentum,
                      const Coordinate& origin, int slice, double factor) {
  PlaneWave wave{{}, origin, lattice.extents()};
  std::copy(momentum.begin(), momentum.end(), wave.n.begin());
  return {lattice,
          [&](const Coordinate& x) { return x[time_direction] == slice ? factor * wave(x) : 0.0; }};
}

}  // namespace modqcd
