// The built-in kinds of task that built_in.hpp does not declare. That header is installed, so a
// name added to it could clash with one in a user's own task.
#pragma once

#include "tasks/registry.hpp"

namespace modqcd::built_in {

TaskKind all_to_all_loop_kind();
TaskKind all_to_all_meson_kind();
TaskKind conserved_vector_kind();
TaskKind distillation_source_kind();
TaskKind elementals_kind();
TaskKind feynman_hellmann_kind();
TaskKind four_quark_kind();
TaskKind laplacian_vectors_kind();
TaskKind low_mode_averaging_kind();
TaskKind meson_fields_kind();
TaskKind perambulator_kind();
TaskKind plane_wave_source_kind();
TaskKind two_baryon_kind();
TaskKind two_nucleon_kind();
TaskKind vacuum_polarisation_kind();
TaskKind vertex_kind();

}  // namespace modqcd::built_in
