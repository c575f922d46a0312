#pragma once

// All that a task of your own needs, but for kernels: see docs/tasks.md. It includes no Kokkos.
// Link modqcd::task. Include only this file and kernel.hpp: the folders beside them may change.

#include "app/command_line.hpp"
#include "kernels/baryon.hpp"
#include "kernels/columns.hpp"
#include "kernels/gamma.hpp"
#include "kernels/gauge_observables.hpp"
#include "kernels/meson.hpp"
#include "kernels/momentum_projection.hpp"
#include "kernels/slice_sums.hpp"
#include "kernels/smearing.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/kinds/averaging.hpp"
#include "tasks/kinds/built_in.hpp"
#include "tasks/kinds/correlator.hpp"
#include "tasks/kinds/gauge.hpp"
#include "tasks/kinds/positions.hpp"
#include "tasks/kinds/propagator.hpp"
#include "tasks/kinds/quark_lines.hpp"
#include "tasks/kinds/source.hpp"
#include "tasks/registry.hpp"
#include "tasks/task_context.hpp"
