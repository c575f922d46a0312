#include "measurements/built_in.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/sources/sequential_source.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

const SequentialSource& as_sequential(const Parameter& name, const TaskSetup& setup) {
  const auto* source = dynamic_cast<const SequentialSource*>(&find_source(name, setup));
  if (source == nullptr) name.refuse("must name a source of type \"sequential\"");
  return *source;
}

/// Σ_y exp(-i q·(y - x0)) Tr[ Γ S(y) γ5 Σ(y)† γ5 ], where S is the forward propagator and Σ the
/// sequential one.
class ThreePointTask : public Task {
 public:
  ThreePointTask(const Parameter& table, TaskSetup& setup)
      : source_(as_sequential(table.at("source"), setup)),
        sequential_(table.at("quark"), table.at("source"), setup),
        insertions_(table) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = source_.start().count(),
            .is_measurement = true,
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {source_.struck().field(index), sequential_.field(source_.step_of(index))};
  }

  void run(int index, TaskContext& context) const override {
    insertions_.record(context.input<PropagatorField>(0), context.input<PropagatorField>(1),
                       source_.start().record_origin(index, context), context);
    const Momentum& p = source_.momentum();
    context.record_whole("separation", {{}, std::vector<std::int64_t>{source_.separation()}});
    context.record_whole("sink_momentum",
                         {{p.size()}, std::vector<std::int64_t>(p.begin(), p.end())});
  }

 private:
  const SequentialSource& source_;
  Propagators sequential_;
  Insertions insertions_;
};

}  // namespace

TaskKind three_point_kind() {
  return with_averaging({TaskKind::Section::measure,
                         "three_point",
                         {"source", "quark", "insertions", "momenta"},
                         make_task<ThreePointTask>});
}

}  // namespace modqcd
