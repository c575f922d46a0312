#include "measurements/sources/sequential_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "kernels/contractions/baryon.hpp"
#include "measurements/built_in.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/quark_lines.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

constexpr int most_coherent_sinks = 64;

}  // namespace

SequentialSource::SequentialSource(const Parameter& table, TaskSetup& setup)
    : baryon_(table.find("baryon") != nullptr ? &read_baryon_species(table) : nullptr),
      lines_(read_quark_lines(table, baryon_ != nullptr ? baryon_->flavours.size() : 2, setup)),
      separation_(table.at("separation").integer(0, setup.lattice[time_direction] - 1)),
      momentum_(read_momentum(table)),
      smearings_(Smearing::read_each(table, "sink_smear", lines_.size(), setup)) {
  for (const Smearing& smearing : smearings_) {
    if (std::ranges::count(smearing_links_, smearing.links().task, &ObjectName::task) == 0) {
      smearing_links_.push_back(smearing.links());
    }
  }
  read_coherent(table.at_or("coherent", 1), setup);
  if (baryon_ != nullptr) {
    struck_ = static_cast<int>(table.at("flavour").choice(baryon_->flavours));
    terms_ = baryon_terms(baryon_->interpolator, {read_projector(table, 1), {}});
  } else {
    const auto& gammas = table.at_or("gammas", {"g5", "g5"}).items(2);
    gammas_ = {read_gamma(gammas[0]), read_gamma(gammas[1])};
  }
}

// Coherent sinks add cross terms between one entry's forward propagator and another entry's sink.
// These vanish in the mean over gauge fields, unless both entries start at the same point. They are
// small if the two hadrons share no time slice.
void SequentialSource::read_coherent(const Parameter& value, TaskSetup& setup) {
  coherent_ = value.integer(1, std::min(start().count(), most_coherent_sinks));
  if (coherent_ == 1) return;
  if (start().count() % coherent_ != 0) {
    value.refuse(fmt::format("does not divide the {} entries of the source", start().count()));
  }
  const int times = setup.lattice[time_direction];
  bool overlap = false;
  for (const Configuration& configuration : setup.ensemble.configurations) {
    std::vector<Coordinate> earlier;
    for (int i = 0; i < start().count(); ++i) {
      if (i % coherent_ == 0) earlier.clear();
      const Coordinate x = start().origin(configuration, i);
      int j = i - i % coherent_;
      for (const Coordinate& y : earlier) {
        if (x == y) {
          value.refuse(
              fmt::format("joins the entries {} and {}, which start from the same point on {}", j,
                          i, configuration.name));
        }
        const int distance = std::abs(x[time_direction] - y[time_direction]);
        overlap = overlap || std::min(distance, times - distance) <= separation_;
        ++j;
      }
      earlier.push_back(x);
    }
  }
  if (overlap) {
    setup.warn(value.describe(
        "joins entries that are no further apart in time than the separation, which adds noise"));
  }
}

int SequentialSource::boundary_sign() const {
  return baryon_ != nullptr ? time_boundary_sign(baryon_->interpolator, lines_) : 1;
}

Coordinate SequentialSource::origin(const Configuration& configuration, int index) const {
  return start().origin(configuration, coherent_ * index);
}

std::unique_ptr<SourceTask> SequentialSource::from_sloppy_solves(const Parameter& table,
                                                                 TaskSetup& setup) const {
  return std::make_unique<SequentialSource>(table, setup);
}

TaskDeclaration SequentialSource::declare() const {
  TaskDeclaration declaration = SourceTask::declare();
  const int propagators = (coherent_ > 1 ? 3 : 2) + static_cast<int>(smearings_.size());
  declaration.working_bytes = field_bytes(propagators * PropagatorField::site_components);
  return declaration;
}

std::vector<ObjectName> SequentialSource::inputs(int index) const {
  std::vector<ObjectName> names;
  for (int member = 0; member < coherent_; ++member) {
    for (int line = first_needed_line(); line < std::ssize(lines_); ++line) {
      names.push_back(lines_[line].field(coherent_ * index + member));
    }
  }
  names.insert(names.end(), smearing_links_.begin(), smearing_links_.end());
  return names;
}

const GaugeField& SequentialSource::links_of(int line, const TaskContext& context) const {
  const auto links =
      std::ranges::find(smearing_links_, smearings_[line].links().task, &ObjectName::task);
  return context.input<GaugeField>(coherent_ * needed_lines() +
                                   static_cast<int>(links - smearing_links_.begin()));
}

std::string SequentialSource::identity(int index) const {
  std::string text = start().identity(coherent_ * index);
  for (int member = 1; member < coherent_; ++member) {
    text += " and " + start().identity(coherent_ * index + member);
  }
  return text;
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

PropagatorField SequentialSource::one_sink(int index, int member,
                                           const TaskContext& context) const {
  const Coordinate x0 = start().origin(context.configuration(), coherent_ * index + member);
  const int times = context.lattice().extents()[time_direction];
  const int unwrapped = x0[time_direction] + separation_;
  const int slice = unwrapped % times;

  std::vector<PropagatorField> quarks;
  int input = member * needed_lines();
  for (int line = first_needed_line(); line < std::ssize(lines_); ++line) {
    const auto& quark = context.input<PropagatorField>(input++);
    quarks.push_back(smearings_.empty()
                         ? quark
                         : smearings_[line].applied_to(quark, links_of(line, context), slice));
  }
  PropagatorField sink = open_hadron(quarks, slice);
  multiply(sink, wave_on_slice(context.lattice(), momentum_, x0, slice,
                               unwrapped >= times ? boundary_sign() : 1));
  return sink;
}

void SequentialSource::run(int index, TaskContext& context) const {
  const PropagatorField source = one_sink(index, 0, context);
  for (int member = 1; member < coherent_; ++member) {
    add_to(source, one_sink(index, member, context));
  }

  ColumnFunction fill = columns_of(source);
  if (!smearings_.empty()) {
    std::optional<int> only_slice;
    if (coherent_ == 1) {
      only_slice = (origin(context.configuration(), index)[time_direction] + separation_) %
                   context.lattice().extents()[time_direction];
    }
    // Smearing is Hermitian, with a momentum too.
    fill = smearings_[struck_].after(fill, links_of(struck_, context), only_slice);
  }
  context.set_output(0, QuarkSource{fill});
}

TaskKind sequential_source_kind() {
  return {TaskKind::Section::source,
          "sequential",
          {"source", "quarks", "separation", "momentum", "sink_smear", "gammas", "baryon",
           "flavour", "polarisation", "coherent"},
          make_task<SequentialSource>};
}

}  // namespace modqcd
