#include "kernels/contractions/two_baryons.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/baryon_species.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/quark_lines.hpp"
#include "measurements/kinds.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// Its tables take a moment to make, so all tasks share them.
const TwoBaryons& proton_and_neutron() {
  static const TwoBaryons pair = TwoBaryons::proton_and_neutron();
  return pair;
}

class TwoNucleonTask : public Task {
 public:
  TwoNucleonTask(const Parameter& table, TaskSetup& setup)
      : quarks_(table, 2, setup),
        momenta_(read_baryon_momenta(table, quarks_)),
        times_(setup.lattice[time_direction]) {
    // There are three quarks of each flavour.
    for (const Propagators& line : quarks_.lines()) {
      boundary_sign_ *= line.quark().boundary_sign(time_direction);
    }
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration = mobile(quarks_.declaration());
    declaration.working_bytes = [this](SiteIndex sites) {
      return field_bytes(2 * PropagatorField::site_components)(sites) +
             proton_and_neutron().block_bytes(momenta_.size(), times_);
    };
    return declaration;
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return quarks_.inputs(index);
  }

  void run(int index, TaskContext& context) const override {
    const Coordinate origin = quarks_.source().record_origin(index, context);
    const std::vector fields{quarks_.field(0, context), quarks_.field(1, context)};
    auto channels = proton_and_neutron().correlators(fields, {momenta_, origin});
    apply_boundary_sign(channels, boundary_sign_, origin[time_direction], times_);

    const std::size_t length = momenta_.size() * times_;
    std::vector<std::complex<double>> triplet(length);
    for (std::size_t i = length; i < channels.size(); ++i) triplet[i % length] += channels[i] / 3.0;
    channels.resize(length);
    const std::vector shape{momenta_.size(), static_cast<std::size_t>(times_)};
    context.record("singlet", {shape, channels, correlator_attributes(boundary_sign_)});
    context.record("triplet", {shape, triplet, correlator_attributes(boundary_sign_)});
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 private:
  SinkQuarks quarks_;
  std::vector<Momentum> momenta_;
  int times_;
  int boundary_sign_ = 1;
};

}  // namespace

TaskKind built_in::two_nucleon_kind() {
  return with_averaging({TaskKind::Section::measure, "two_nucleon",
                         SinkQuarks::keys_and({"momenta"}), make_task<TwoNucleonTask>});
}

}  // namespace modqcd
