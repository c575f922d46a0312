#pragma once

#include "tasks/registry.hpp"

namespace modqcd {

TaskKind point_source_kind();
TaskKind wall_source_kind();
TaskKind z2_wall_source_kind();
TaskKind z2_volume_source_kind();
TaskKind sequential_source_kind();
TaskKind meson_kind();
TaskKind baryon_kind();
TaskKind three_point_kind();
TaskKind loop_kind();
TaskKind two_pion_kind();
TaskKind ward_kind();
TaskKind eigenvalues_kind();
TaskKind flow_kind();
TaskKind store_kind();
TaskKind send_kind();

/// All the kinds that come with the program.
TaskRegistry built_in_tasks();

}  // namespace modqcd
