#pragma once

// All that a task of your own needs, but for kernels: see docs/tasks.md. It includes no Kokkos.
// Link modqcd::task. Include only this file and kernel.hpp: the folders beside them may change.

#include "app/command_line.hpp"
#include "fields/algebra/gamma.hpp"
#include "fields/columns.hpp"
#include "kernels/contractions/baryon.hpp"
#include "kernels/contractions/meson.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "kernels/contractions/slice_sums.hpp"
#include "kernels/gauge/gauge_observables.hpp"
#include "kernels/gauge/link_smearing.hpp"
#include "kernels/gauge/quark_smearing.hpp"
#include "measurements/built_in.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/quark_lines.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/quarks/propagator.hpp"
#include "measurements/sources/positions.hpp"
#include "measurements/sources/source.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/host_objects.hpp"
#include "tasks/registry.hpp"
#include "tasks/task_context.hpp"
