#include "measurements/sources/sequential_source.hpp"

#include "kernels/contractions/baryon.hpp"
#include "measurements/built_in.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/quark_lines.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

SequentialSource::SequentialSource(const Parameter& table, TaskSetup& setup)
    : baryon_(table.find("baryon") != nullptr ? &read_baryon_species(table) : nullptr),
      lines_(read_quark_lines(table, baryon_ != nullptr ? baryon_->flavours.size() : 2, setup)),
      separation_(table.at("separation").integer(0, setup.lattice[time_direction] - 1)),
      momentum_(read_momentum(table)),
      smearing_(Smearing::read(table, "sink_smear", setup)) {
  if (baryon_ != nullptr) {
    struck_ = static_cast<int>(table.at("flavour").choice(baryon_->flavours));
    terms_ = baryon_terms(baryon_->interpolator, {read_projector(table, 1), {}});
  } else if (const Parameter* gammas = table.find("gammas")) {
    gammas_ = {read_gamma(gammas->items(2)[0]), read_gamma(gammas->items(2)[1])};
  }
}

int SequentialSource::boundary_sign() const {
  return baryon_ != nullptr ? baryon_->boundary_sign(lines_) : 1;
}

Coordinate SequentialSource::origin(const Configuration& configuration, int index) const {
  return lines_.front().source().origin(configuration, index);
}

std::unique_ptr<SourceTask> SequentialSource::from_sloppy_solves(const Parameter& table,
                                                                 TaskSetup& setup) const {
  return std::make_unique<SequentialSource>(table, setup);
}

TaskDeclaration SequentialSource::declare() const {
  TaskDeclaration declaration = SourceTask::declare();
  const int propagators = 2 + (smearing_ ? static_cast<int>(lines_.size()) : 0);
  declaration.working_bytes = field_bytes(propagators * PropagatorField::site_components);
  return declaration;
}

/// A meson needs its spectator alone.
std::vector<ObjectName> SequentialSource::inputs(int index) const {
  std::vector<ObjectName> names;
  for (std::size_t line = baryon_ != nullptr ? 0 : 1; line < lines_.size(); ++line) {
    names.push_back(lines_[line].field(index));
  }
  if (smearing_) names.push_back(smearing_->links());
  return names;
}

std::string SequentialSource::identity(int index) const {
  return lines_.front().source().identity(index);
}

PropagatorField SequentialSource::open_hadron(const std::vector<PropagatorField>& quarks,
                                              int slice) const {
  if (baryon_ != nullptr) {
    return between_gammas(gamma_5, baryon_derivative_adjoint(quarks, terms_, struck_, slice),
                          gamma_5);
  }
  // M = Γsource γ5 S2† γ5 Γsink
  return between_gammas(gamma_5 * adjoint(gammas_.sink) * gamma_5, quarks.front(),
                        gamma_5 * adjoint(gammas_.source) * gamma_5);
}

void SequentialSource::run(int index, TaskContext& context) const {
  const Coordinate start = origin(context.configuration(), index);
  const int times = context.lattice().extents()[time_direction];
  const int unwrapped = start[time_direction] + separation_;
  const int slice = unwrapped % times;

  const int links_input = static_cast<int>(inputs(index).size()) - (smearing_ ? 1 : 0);
  std::vector<PropagatorField> quarks;
  for (int input = 0; input < links_input; ++input) {
    const auto& quark = context.input<PropagatorField>(input);
    quarks.push_back(
        smearing_ ? smearing_->applied_to(quark, context.input<GaugeField>(links_input), slice)
                  : quark);
  }
  const PropagatorField source = open_hadron(quarks, slice);
  multiply(source, wave_on_slice(context.lattice(), momentum_, start, slice,
                                 unwrapped >= times ? boundary_sign() : 1));

  ColumnFunction fill = columns_of(source);
  if (smearing_) fill = smearing_->after(fill, context.input<GaugeField>(links_input), slice);
  context.set_output(0, QuarkSource{fill});
}

TaskKind sequential_source_kind() {
  return {TaskKind::Section::source,
          "sequential",
          {"source", "quarks", "separation", "momentum", "sink_smear", "gammas", "baryon",
           "flavour", "polarisation"},
          make_task<SequentialSource>};
}

}  // namespace modqcd
