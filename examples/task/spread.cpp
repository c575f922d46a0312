// A measurement of your own, in an executable that is modqcd in every other way. It shows how far a
// quark spreads: the moment Σ_x |x - x0|^power Tr S†S on each time slice, counted from the source.
//
//     [measure.width]
//     type = "spread"
//     source = "point"
//     quark = "light"
//     power = 2

#include <cmath>
#include <modqcd/task/kernel.hpp>
#include <modqcd/task/task.hpp>
#include <vector>

using namespace modqcd;

/// The kernel: sets the summand on each site of a batch. It runs on CPUs and on GPUs.
void set_summand(const SiteBatch& batch, const PropagatorField& propagator,
                 const Coordinate& origin, int power) {
  const FieldView s = view(propagator);
  const Coordinate extents = propagator.lattice().extents();
  for_each_site_part(
      "spread", batch, 1, KOKKOS_LAMBDA(int site, int /*part*/) {
        const Coordinate x = batch.position(site);  // in this rank's box
        double distance_squared = 0;
        for (int mu = 0; mu < time_direction; ++mu) {
          const int ahead = (s.box.origin[mu] + x[mu] - origin[mu] + extents[mu]) % extents[mu];
          const int nearest = 2 * ahead < extents[mu] ? ahead : extents[mu] - ahead;
          distance_squared += nearest * nearest;
        }
        double density = 0;
        for (int i = 0; i < PropagatorField::site_components; ++i) density += norm(s(s.site(x), i));
        batch.values(site, 0) = {pow(distance_squared, 0.5 * power) * density, 0};
      });
}

class SpreadTask : public Task {
 public:
  // Asking for propagators is enough to have them solved, streamed here and freed.
  SpreadTask(const Parameter& table, TaskSetup& setup)
      : propagators_(table.at("quark"), table.at("source"), setup),
        power_(table.at("power").integer(0)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract, .steps = propagators_.source().count(), .is_measurement = true};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {propagators_.field(index)};
  }

  // Every rank of one group calls this, once for each source position on each configuration.
  void run(int index, TaskContext& context) const override {
    const auto& propagator = context.input<PropagatorField>(0);
    const Coordinate origin = propagators_.source().record_origin(index, context);
    const auto moments = project_on_momenta(
        context.lattice(), {.origin = origin}, /*values=*/1,
        [&](const SiteBatch& batch) { set_summand(batch, propagator, origin, power_); });
    context.record("moment", {{moments.size()}, moments});  // a row of /<name>/moment
  }

 private:
  Propagators propagators_;
  int power_;
};

int main(int argc, char** argv) {
  TaskRegistry tasks = built_in_tasks();
  tasks.add(
      {TaskKind::Section::measure, "spread", {"source", "quark", "power"}, make_task<SpreadTask>});
  return app::run_command_line(argc, argv, tasks);
}
