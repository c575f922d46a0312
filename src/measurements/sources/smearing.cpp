#include "measurements/sources/smearing.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "measurements/gauge/links.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

constexpr int most_steps = 100000;

LinkSmearing read_link_smearing(const Parameter& table) {
  const bool is_ape = table.at("type").choice({"ape", "stout"}) == 0;
  const std::string_view weight = is_ape ? "factor" : "rho";
  table.allow_only({"type", weight, "steps", "spatial"});
  return {is_ape ? LinkSmearing::Kind::ape : LinkSmearing::Kind::stout,
          table.at(weight).positive_real(), table.at("steps").integer(1, most_steps),
          table.at_or("spatial", is_ape).boolean()};
}

class SmearedLinksTask : public Task {
 public:
  SmearedLinksTask(ObjectName links, const LinkSmearing& smearing)
      : links_(std::move(links)), smearing_(smearing) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::solve,
            .outputs = {gauge_object()},
            .shares_outputs = true,
            .working_bytes = field_bytes(GaugeField::site_components)};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {links_}; }

  void run(int /*index*/, TaskContext& context) const override {
    context.set_output(0, smeared_links(context.input<GaugeField>(0), smearing_));
  }

 private:
  ObjectName links_;
  LinkSmearing smearing_;
};

ObjectName links_for(const Parameter* table, TaskSetup& setup) {
  if (table == nullptr) return gauge_links();
  const LinkSmearing smearing = read_link_smearing(*table);
  const std::string name = "smeared links/" + table->canonical();
  if (!setup.tasks.find(name)) {
    setup.tasks.add(name, std::make_unique<SmearedLinksTask>(gauge_links(), smearing),
                    table->canonical());
  }
  return {name};
}

}  // namespace

ObjectName add_smeared_links(const ObjectName& links, const LinkSmearing& smearing,
                             TaskGraph& tasks) {
  const auto end = smearing.early_end.value_or(LinkSmearing::EarlyEnd{0, -1});
  const std::string name = fmt::format(
      "smeared links/{} {} {} {} {} {}/{}", static_cast<int>(smearing.kind), smearing.weight,
      smearing.steps, smearing.is_spatial, end.accuracy, end.most_sweeps, links.task);
  if (!tasks.find(name)) tasks.add(name, std::make_unique<SmearedLinksTask>(links, smearing));
  return {name};
}

// A step multiplies the shortest wave by 1 - 3w²/N.
std::optional<std::string> too_few_steps(const Gaussian& shape) {
  const double fewest = 1.5 * shape.width * shape.width;
  if (shape.steps >= fewest) return std::nullopt;
  return fmt::format(
      "gives too few steps for a smearing of width {:g}: with {}, the shortest waves grow instead "
      "of fading; take more than {:.0f}",
      shape.width, shape.steps, std::floor(fewest));
}

std::optional<Smearing> Smearing::read(const Parameter& table, std::string_view key,
                                       TaskSetup& setup) {
  const Parameter* own = table.find(key);
  if (own == nullptr) return std::nullopt;
  return Smearing(*own, setup);
}

std::vector<Smearing> Smearing::read_each(const Parameter& table, std::string_view key,
                                          std::size_t count, TaskSetup& setup) {
  const Parameter* own = table.find(key);
  std::vector<Smearing> each;
  for (std::size_t quark = 0; own != nullptr && quark < count; ++quark) {
    each.push_back(Smearing(own->is_list() ? own->items(count)[quark] : *own, setup));
  }
  return each;
}

Smearing::Smearing(const Parameter& table, TaskSetup& setup) {
  table.allow_only({"width", "steps", "momentum", "links"});
  shape_ = {table.at("width").positive_real(), table.at("steps").integer(1, most_steps)};
  const std::vector<Parameter>& momentum = table.at_or("momentum", {0, 0, 0}).items(3);
  for (int i = 0; i < time_direction; ++i) shape_.momentum[i] = momentum[i].real();
  if (const auto problem = too_few_steps(shape_)) setup.warn(table.at("steps").describe(*problem));
  links_ = links_for(table.find("links"), setup);
  identity_ = table.canonical();
}

ColumnFunction Smearing::after(ColumnFunction fill, const GaugeField& links,
                               std::optional<int> only_slice) const {
  return [fill = std::move(fill), smear = GaussianSmearing(links, shape_), only_slice](
             int column, const FermionField& field) {
    fill(column, field);
    smear(field, only_slice);
  };
}

PropagatorField Smearing::applied_to(const PropagatorField& propagator, const GaugeField& links,
                                     std::optional<int> only_slice) const {
  return from_columns(propagator.lattice(), after(columns_of(propagator), links, only_slice));
}

}  // namespace modqcd
