#pragma once

#include "tasks/registry.hpp"

namespace modqcd {

TaskKind point_source_kind();
TaskKind meson_kind();
TaskKind ward_kind();
TaskKind store_kind();

/// All the kinds that come with the program.
TaskRegistry built_in_tasks();

}  // namespace modqcd
