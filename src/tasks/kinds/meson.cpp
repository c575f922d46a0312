#include "kernels/meson.hpp"

#include "tasks/kinds/built_in.hpp"
#include "tasks/kinds/correlator.hpp"
#include "tasks/kinds/propagator.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// Sink and source of each pair in turn.
std::vector<std::string> read_gamma_names(const Parameter& table) {
  const Parameter* gammas = table.find("gammas");
  if (gammas == nullptr) return {"g5", "g5"};
  std::vector<std::string> names;
  if (gammas->is_list()) {
    for (const Parameter& pair : gammas->items()) {
      for (const Parameter& name : pair.items(2)) {
        if (!parse_gamma(name.text())) {
          name.refuse(
              "is '" + name.text() +
              "', which is neither \"1\" nor a product of gx, gy, gz, gt and g5, such as \"gtg5\"");
        }
        names.push_back(name.text());
      }
    }
    return names;
  }
  const bool only_diagonal = gammas->choice({"diagonal", "all"}) == 0;
  for (int sink = 0; sink < numbered_gammas; ++sink) {
    for (int source = 0; source < numbered_gammas; ++source) {
      if (only_diagonal && source != sink) continue;
      names.push_back(numbered_gamma_name(sink));
      names.push_back(numbered_gamma_name(source));
    }
  }
  return names;
}

class MesonTask : public Task {
 public:
  MesonTask(const Parameter& table, TaskSetup& setup)
      : first_(table.at("quarks").items(2)[0], table.at("source"), setup),
        second_(table.at("quarks").items(2)[1], table.at("source"), setup),
        gamma_names_(read_gamma_names(table)),
        momenta_(read_momenta(table)) {
    for (std::size_t i = 0; i < gamma_names_.size(); i += 2) {
      pairs_.push_back({*parse_gamma(gamma_names_[i]), *parse_gamma(gamma_names_[i + 1])});
    }
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract, .steps = first_.source().count(), .is_measurement = true};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {first_.field(index), second_.field(index)};
  }

  void run(int index, TaskContext& context) const override {
    const Projection projection{momenta_, first_.source().record_origin(index, context)};
    const auto times = static_cast<std::size_t>(context.lattice().extents()[time_direction]);
    context.record("correlator",
                   {{pairs_.size(), momenta_.size(), times},
                    meson_correlators(context.input<PropagatorField>(0),
                                      context.input<PropagatorField>(1), pairs_, projection),
                    correlator_attributes()});
    context.record_whole("gammas", {{pairs_.size(), 2}, gamma_names_});
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 private:
  Propagators first_;
  Propagators second_;
  std::vector<std::string> gamma_names_;
  std::vector<GammaPair> pairs_;
  std::vector<Momentum> momenta_;
};

}  // namespace

TaskKind meson_kind() {
  return {TaskKind::Section::measure,
          "meson",
          {"source", "quarks", "gammas", "momenta"},
          make_task<MesonTask>};
}

}  // namespace modqcd
