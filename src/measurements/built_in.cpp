#include "measurements/built_in.hpp"

namespace modqcd {

TaskKind conserved_vector_kind();
TaskKind distillation_source_kind();
TaskKind elementals_kind();
TaskKind perambulator_kind();

TaskRegistry built_in_tasks() {
  TaskRegistry registry;
  registry.add(point_source_kind());
  registry.add(wall_source_kind());
  registry.add(z2_wall_source_kind());
  registry.add(z2_volume_source_kind());
  registry.add(sequential_source_kind());
  registry.add(plane_wave_source_kind());
  registry.add(distillation_source_kind());
  registry.add(meson_kind());
  registry.add(baryon_kind());
  registry.add(three_point_kind());
  registry.add(four_quark_kind());
  registry.add(feynman_hellmann_kind());
  registry.add(vertex_kind());
  registry.add(loop_kind());
  registry.add(two_pion_kind());
  registry.add(two_nucleon_kind());
  registry.add(ward_kind());
  registry.add(conserved_vector_kind());
  registry.add(perambulator_kind());
  registry.add(elementals_kind());
  registry.add(eigenvalues_kind());
  registry.add(flow_kind());
  registry.add(store_kind());
  registry.add(send_kind());
  registry.mark_as_built_in();
  return registry;
}

}  // namespace modqcd
