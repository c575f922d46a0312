#include "measurements/quarks/joined_records.hpp"

#include <cstring>
#include <utility>

#include "fields/field_records.hpp"
#include "kernels/distillation/slice_vectors.hpp"

namespace modqcd {

SiteRecords joined_records(int parts, const std::function<Field(int number)>& part) {
  SiteRecords joined;
  for (int number = 0; number < parts; ++number) {
    const SiteRecords own = to_records(part(number));
    const std::size_t bytes = own.record_bytes();
    if (number == 0) joined = SiteRecords(own.box(), parts * bytes);
    for (SiteIndex site = 0; site < own.box().sites(); ++site) {
      std::memcpy(&joined.bytes()[(site * parts + number) * bytes], &own.bytes()[site * bytes],
                  bytes);
    }
  }
  return joined;
}

void copy_part_from_records(const Field& field, const SiteRecords& joined, int number) {
  const std::size_t bytes = record_bytes(field.components(), RecordPrecision::full);
  SiteRecords own(joined.box(), bytes);
  for (SiteIndex site = 0; site < own.box().sites(); ++site) {
    std::memcpy(&own.bytes()[site * bytes],
                &joined.bytes()[site * joined.record_bytes() + number * bytes], bytes);
  }
  copy_from_records(field, own);
}

ObjectType slice_vectors_object(std::string name, int count) {
  const auto pack = [](const std::any& object) {
    const auto& vectors = std::any_cast<const SliceVectors&>(object);
    const FermionField field(vectors.lattice());
    return joined_records(vectors.bunches(), [&](int bunch) -> const Field& {
      vectors.load(bunch, field);
      return field;
    });
  };
  const auto unpack = [count](const Lattice& lattice, const SiteRecords& records) {
    const SliceVectors vectors(lattice, count);
    const FermionField field(lattice);
    for (int bunch = 0; bunch < vectors.bunches(); ++bunch) {
      copy_part_from_records(field, records, bunch);
      vectors.store(bunch, field);
    }
    return std::any(vectors);
  };
  const std::uint32_t elements = 2 * SliceVectors::components_for(count);
  return {std::move(name), {comm::FieldKind::user, comm::Element::float64, elements}, pack, unpack};
}

}  // namespace modqcd
