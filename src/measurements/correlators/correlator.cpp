#include "measurements/correlators/correlator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

Momentum as_momentum(const Parameter& value) {
  const auto& n = value.items(3);
  return {n[0].integer(), n[1].integer(), n[2].integer()};
}

/// All integer vectors with n² ≤ `most`, by rising n², and then with the last component fastest.
std::vector<std::vector<int>> vectors_up_to(int most, int components) {
  const auto square = [](const std::vector<int>& n) {
    return std::inner_product(n.begin(), n.end(), n.begin(), 0);
  };
  std::vector<std::vector<int>> all(1);
  for (int i = 0; i < components; ++i) {
    for (const std::vector<int>& start : std::exchange(all, {})) {
      const auto reach = static_cast<int>(std::sqrt(most - square(start)));
      for (int n = -reach; n <= reach; ++n) all.emplace_back(start).push_back(n);
    }
  }
  std::ranges::stable_sort(all, {}, square);
  return all;
}

}  // namespace

std::vector<Parameter> listed_momenta(const Parameter& value, int components) {
  constexpr int largest_square = 100;
  if (!value.is_table()) return value.items();
  value.allow_only({"up_to"});
  Parameter::List list;
  for (const auto& n : vectors_up_to(value.at("up_to").integer(0, largest_square), components)) {
    Parameter::List one;
    for (const std::int64_t component : n) one.items.emplace_back(value.place(), component);
    list.items.emplace_back(value.place(), std::move(one));
  }
  Parameter::Literal plain;
  plain.value = list;
  value.resolve_to(plain);
  return list.items;
}

std::vector<Momentum> read_momenta(const Parameter& table) {
  std::vector<Momentum> momenta;
  for (const Parameter& momentum : listed_momenta(table.at_or("momenta", {{0, 0, 0}}), 3)) {
    momenta.push_back(as_momentum(momentum));
  }
  return momenta;
}

Momentum read_momentum(const Parameter& table) {
  return as_momentum(table.at_or("momentum", {0, 0, 0}));
}

Gamma read_gamma(const Parameter& name) {
  const std::optional<Gamma> gamma = parse_gamma(name.text());
  if (!gamma) {
    name.refuse(
        "is '" + name.text() +
        "', which is neither \"1\" nor a product of gx, gy, gz, gt and g5, such as \"gtg5\"");
  }
  return *gamma;
}

Dataset momentum_labels(const std::vector<Momentum>& momenta) {
  std::vector<std::int64_t> components;
  for (const Momentum& n : momenta) components.insert(components.end(), n.begin(), n.end());
  return {{momenta.size(), 3}, components};
}

std::map<std::string, Dataset::Attribute> correlator_attributes(int boundary_sign) {
  return {{"momentum_sign", std::int64_t{-1}},
          {"time_origin", "source"},
          {"boundary_sign", std::int64_t{boundary_sign}}};
}

std::map<std::string, Dataset::Attribute> one_quark_attributes(const Parameter& table) {
  auto attributes = correlator_attributes();
  attributes["quarks"] = table.at("quark").text() + "/" + table.at("quark").text();
  attributes["sources"] = table.at("source").text() + "/" + table.at("source").text();
  return attributes;
}

Insertions::Insertions(const Parameter& table) : momenta_(read_momenta(table)) {
  std::vector<std::string> all;
  for (int n = 0; n < numbered_gammas; ++n) all.push_back(numbered_gamma_name(n));
  const Parameter& list = table.at_or("insertions", "all");
  if (list.is_list()) {
    for (const Parameter& name : list.items()) {
      pairs_.push_back({read_gamma(name), Gamma{}});
      names_.push_back(name.text());
    }
    if (names_ == all) list.resolve_to("all");
    return;
  }
  if (list.text() != "all") list.refuse(R"(must be "all", or a list such as ["gt", "gzg5"])");
  for (int n = 0; n < numbered_gammas; ++n) pairs_.push_back({numbered_gamma(n), Gamma{}});
  names_ = all;
}

void Insertions::record(const PropagatorField& first, const PropagatorField& second,
                        const Coordinate& origin, TaskContext& context) const {
  context.record("correlator", correlator(first, second, origin));
  record_labels(context);
}

Dataset Insertions::correlator(const PropagatorField& first, const PropagatorField& second,
                               const Coordinate& origin) const {
  const auto times = static_cast<std::size_t>(first.lattice().extents()[time_direction]);
  return {{pairs_.size(), momenta_.size(), times},
          meson_correlators(first, second, pairs_, {momenta_, origin}),
          correlator_attributes()};
}

void Insertions::record_labels(TaskContext& context) const {
  context.record_whole("insertions", {{names_.size()}, names_});
  context.record_whole("momenta", momentum_labels(momenta_));
}

}  // namespace modqcd
