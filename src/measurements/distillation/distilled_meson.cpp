#include "measurements/distillation/distilled_meson.hpp"

#include <algorithm>

#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/meson_gammas.hpp"
#include "measurements/distillation/perambulators.hpp"
#include "solvers/distilled_traces.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// It makes the elementals anew for each step, which costs far less than the step's 4N solves.
class DistilledMesonTask : public Task {
 public:
  DistilledMesonTask(const Parameter& table, TaskSetup& setup)
      : first_(table.at("quarks").items(2)[0], table.at("source"), setup),
        second_(table.at("quarks").items(2)[1], table.at("source"), setup),
        gammas_(table),
        momenta_(read_momenta(table)) {}

  [[nodiscard]] TaskDeclaration declare() const override { return first_.declaration(1); }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {first_.matrices(index), second_.matrices(index), first_.source().vectors()};
  }

  void run(int index, TaskContext& context) const override {
    const int source_time = first_.source().record_time(index, context);
    const int slices = context.lattice().extents()[time_direction];
    std::vector<std::complex<double>> correlator(gammas_.pairs.size() * momenta_.size() * slices);

    for (std::size_t p = 0; p < momenta_.size(); ++p) {
      context.stop_if_asked();
      const SliceMatrices phi = elementals(context.input<SliceVectors>(2), momenta_[p]);
      const auto rows =
          distilled_mesons(context.input<SliceMatrices>(0), context.input<SliceMatrices>(1), phi,
                           gammas_.pairs, source_time, context.lattice());
      for (std::size_t i = 0; i < gammas_.pairs.size(); ++i) {
        std::copy_n(&rows[i * slices], slices, &correlator[(i * momenta_.size() + p) * slices]);
      }
    }
    context.record("correlator",
                   {{gammas_.pairs.size(), momenta_.size(), static_cast<std::size_t>(slices)},
                    correlator,
                    correlator_attributes()});
    context.record_whole("gammas", gammas_.labels());
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 private:
  Perambulators first_;
  Perambulators second_;
  MesonGammas gammas_;
  std::vector<Momentum> momenta_;
};

}  // namespace

std::unique_ptr<Task> make_distilled_meson(const Parameter& table, TaskSetup& setup) {
  for (const char* key : {"sink_smear", "sink", "gauge_fix", "gauge_fix_tolerance"}) {
    if (const Parameter* setting = table.find(key)) {
      setting->refuse("does not apply to distillation, whose sink is made of the source's vectors");
    }
  }
  return std::make_unique<DistilledMesonTask>(table, setup);
}

}  // namespace modqcd
