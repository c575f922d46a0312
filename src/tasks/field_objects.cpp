#include "tasks/field_objects.hpp"

#include <string>
#include <utility>

#include "fields/field_records.hpp"
#include "kernels/gauge/gauge_fixing.hpp"

namespace modqcd {
namespace {

template <class FieldType>
ObjectType field_object(std::string name, const comm::RecordType& record) {
  return {
      std::move(name), record,
      [](const std::any& object) { return to_records(std::any_cast<const FieldType&>(object)); },
      [](const Lattice& lattice, const SiteRecords& records) {
        const FieldType field(lattice);
        copy_from_records(field, records);
        if (field.halo_depth() > 0) field.exchange_halo();
        return std::any(field);
      }};
}

}  // namespace

ObjectType gauge_object() {
  return field_object<GaugeField>("gauge field", comm::RecordType::gauge());
}

ObjectType propagator_object() {
  return field_object<PropagatorField>("propagator", comm::RecordType::propagator());
}

ObjectType fermion_object() {
  return field_object<FermionField>("fermion", comm::RecordType::fermion());
}

ObjectType rotation_object() {
  return field_object<GaugeRotation>(
      "gauge rotation",
      {comm::FieldKind::user, comm::Element::float64, 2 * GaugeRotation::site_components});
}

std::function<std::size_t(SiteIndex)> field_bytes(int components) {
  return [components](SiteIndex sites) {
    return sites * record_bytes(components, RecordPrecision::full);
  };
}

}  // namespace modqcd
