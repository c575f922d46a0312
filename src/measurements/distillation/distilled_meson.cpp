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
        momenta_(read_momenta(table)),
        slices_(setup.lattice[time_direction]) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    // The elementals of one momentum, and two copies of one slice of τ.
    const std::size_t n = first_.source().vector_count();
    const std::size_t bytes = sizeof(std::complex<double>) * n * n * (slices_ + 2 * 16);
    return {.role = Role::contract,
            .steps = first_.source().count(),
            .is_measurement = true,
            .working_bytes = [bytes](SiteIndex /*sites*/) { return bytes; },
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {first_.matrices(index), second_.matrices(index), first_.source().vectors()};
  }

  void run(int index, TaskContext& context) const override {
    const int source_time = first_.source().record_time(index, context);
    const auto& first = context.input<Perambulator>(0);
    std::vector<std::complex<double>> correlator(gammas_.pairs.size() * momenta_.size() * slices_);

    for (std::size_t p = 0; p < momenta_.size(); ++p) {
      context.stop_if_asked();
      const SliceMatrices phi = elementals(context.input<SliceVectors>(2), momenta_[p]);
      const auto rows =
          distilled_mesons(first.matrices, context.input<Perambulator>(1).matrices,
                           first.first_slice(), phi, gammas_.pairs, source_time, context.lattice());
      for (std::size_t i = 0; i < gammas_.pairs.size(); ++i) {
        std::copy_n(&rows[i * slices_], slices_, &correlator[(i * momenta_.size() + p) * slices_]);
      }
    }
    context.record(
        "correlator",
        {{gammas_.pairs.size(), momenta_.size(), slices_}, correlator, correlator_attributes()});
    context.record_whole("gammas", gammas_.labels());
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 private:
  Perambulators first_;
  Perambulators second_;
  MesonGammas gammas_;
  std::vector<Momentum> momenta_;
  std::size_t slices_;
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
