#pragma once

#include "tasks/task.hpp"

namespace modqcd {

/// A GaugeField whose halo is filled.
ObjectType gauge_object();

/// A PropagatorField.
ObjectType propagator_object();

/// A FermionField.
ObjectType fermion_object();

/// A GaugeRotation.
ObjectType rotation_object();

/// A TaskDeclaration::working_bytes, for fields with this many complex numbers on a site in all.
std::function<std::size_t(SiteIndex)> field_bytes(int components);

}  // namespace modqcd
