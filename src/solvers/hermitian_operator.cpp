#include "solvers/hermitian_operator.hpp"

#include <cmath>
#include <vector>

#include "fields/noise/counted_random.hpp"

namespace modqcd {

PlainVector noise_vector(const HermitianOperator& a, int number) {
  const Box box = a.lattice().local_box();
  const SiteIndex per_site = static_cast<SiteIndex>(a.vector_size()) / box.sites();
  const CountedRandom random(0, "eigensolver");
  const double scale = 1 / std::sqrt(dimension_of(a));
  std::vector<PlainVector::Number> numbers;
  numbers.reserve(a.vector_size());
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] += box.origin[mu];
    const SiteIndex first = canonical_index(x, a.lattice().extents()) * per_site;
    for (SiteIndex i = 0; i < per_site; ++i) {
      numbers.emplace_back(scale * random.z2(number, first + i));
    }
  }
  PlainVector noise(numbers.size());
  noise.numbers().copy_from_host(numbers.data());
  return noise;
}

double dimension_of(const HermitianOperator& a) {
  const SiteIndex per_site =
      static_cast<SiteIndex>(a.vector_size()) / a.lattice().local_box().sites();
  return static_cast<double>(per_site * volume(a.lattice().extents()));
}

}  // namespace modqcd
