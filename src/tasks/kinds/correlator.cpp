#include "tasks/kinds/correlator.hpp"

namespace modqcd {

std::vector<Momentum> read_momenta(const Parameter& table) {
  const Parameter* list = table.find("momenta");
  if (list == nullptr) return {Momentum{}};
  std::vector<Momentum> momenta;
  for (const Parameter& momentum : list->items()) {
    const auto& n = momentum.items(3);
    momenta.push_back({n[0].integer(), n[1].integer(), n[2].integer()});
  }
  return momenta;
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

}  // namespace modqcd
