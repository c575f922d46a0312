#pragma once

#include "tasks/task.hpp"

namespace modqcd {

/// The ObjectType of a GaugeField, whose halo must be filled.
ObjectType gauge_object();

/// The ObjectType of a PropagatorField.
ObjectType propagator_object();

/// The ObjectType of a FermionField.
ObjectType fermion_object();

/// The ObjectType of a GaugeRotation.
ObjectType rotation_object();

/// Gives the TaskDeclaration::working_bytes of a step that holds so many complex numbers a site.
std::function<std::size_t(SiteIndex)> field_bytes(int components);

}  // namespace modqcd
