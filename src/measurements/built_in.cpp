#include "measurements/built_in.hpp"

#include "measurements/kinds.hpp"

namespace modqcd {

TaskRegistry built_in_tasks() {
  TaskRegistry registry;
  registry.add(point_source_kind());
  registry.add(wall_source_kind());
  registry.add(z2_wall_source_kind());
  registry.add(z2_volume_source_kind());
  registry.add(sequential_source_kind());
  registry.add(built_in::plane_wave_source_kind());
  registry.add(built_in::distillation_source_kind());
  registry.add(meson_kind());
  registry.add(baryon_kind());
  registry.add(three_point_kind());
  registry.add(built_in::four_quark_kind());
  registry.add(built_in::feynman_hellmann_kind());
  registry.add(built_in::vertex_kind());
  registry.add(loop_kind());
  registry.add(two_pion_kind());
  registry.add(built_in::two_nucleon_kind());
  registry.add(built_in::two_baryon_kind());
  registry.add(ward_kind());
  registry.add(built_in::conserved_vector_kind());
  registry.add(built_in::vacuum_polarisation_kind());
  registry.add(built_in::all_to_all_meson_kind());
  registry.add(built_in::all_to_all_loop_kind());
  registry.add(built_in::meson_fields_kind());
  registry.add(built_in::low_mode_averaging_kind());
  registry.add(built_in::perambulator_kind());
  registry.add(built_in::elementals_kind());
  registry.add(built_in::laplacian_vectors_kind());
  registry.add(eigenvalues_kind());
  registry.add(flow_kind());
  registry.add(store_kind());
  registry.add(send_kind());
  registry.mark_as_built_in();
  return registry;
}

}  // namespace modqcd
