#include "kernels/contractions/baryon.hpp"

#include "measurements/built_in.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/baryon_species.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/quark_lines.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

class BaryonTask : public Task {
 public:
  BaryonTask(const Parameter& table, TaskSetup& setup)
      : species_(read_baryon_species(table)),
        quarks_(table, species_.flavours.size(), setup),
        momenta_(read_baryon_momenta(table, quarks_)),
        terms_(baryon_terms(species_.interpolator,
                            {read_projector(table, 1), read_projector(table, -1)})) {}

  [[nodiscard]] TaskDeclaration declare() const override { return mobile(quarks_.declaration()); }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return quarks_.inputs(index);
  }

  void run(int index, TaskContext& context) const override {
    const Coordinate origin = quarks_.source().record_origin(index, context);
    auto channels = baryon_correlators(quarks_.fields(context), terms_, {momenta_, origin});

    const auto times = static_cast<std::size_t>(context.lattice().extents()[time_direction]);
    const int sign = time_boundary_sign(species_.interpolator, quarks_.lines());
    apply_boundary_sign(channels, sign, origin[time_direction], static_cast<int>(times));
    const auto middle = channels.begin() + std::ssize(channels) / 2;
    context.record("correlator", {{momenta_.size(), times},
                                  std::vector(channels.begin(), middle),
                                  correlator_attributes(sign)});
    context.record("negative_parity", {{momenta_.size(), times},
                                       std::vector(middle, channels.end()),
                                       correlator_attributes(sign)});
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 private:
  const BaryonSpecies& species_;
  SinkQuarks quarks_;
  std::vector<Momentum> momenta_;
  BaryonTerms terms_;
};

}  // namespace

TaskKind baryon_kind() {
  return with_averaging({TaskKind::Section::measure, "baryon",
                         SinkQuarks::keys_and({"baryon", "momenta", "polarisation"}),
                         make_task<BaryonTask>});
}

}  // namespace modqcd
