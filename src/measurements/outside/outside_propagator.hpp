#pragma once

#include <memory>
#include <string>

#include "measurements/quarks/quark.hpp"
#include "measurements/sources/source.hpp"

namespace modqcd {

/// Stands in for the solves of a [quark.*] table that has a `group`: sends that outside group the
/// links and the source, and waits for the propagator.
std::unique_ptr<Task> make_outside_propagator_task(const Parameter& table, const Quark& quark,
                                                   const std::string& source_name,
                                                   const SourceTask& source, TaskSetup& setup);

}  // namespace modqcd
