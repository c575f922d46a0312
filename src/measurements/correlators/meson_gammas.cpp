#include "measurements/correlators/meson_gammas.hpp"

#include "measurements/correlators/correlator.hpp"

namespace modqcd {
namespace {

std::vector<std::string> numbered_pairs(bool only_diagonal) {
  std::vector<std::string> names;
  for (int sink = 0; sink < numbered_gammas; ++sink) {
    for (int source = 0; source < numbered_gammas; ++source) {
      if (only_diagonal && source != sink) continue;
      names.push_back(numbered_gamma_name(sink));
      names.push_back(numbered_gamma_name(source));
    }
  }
  return names;
}

std::vector<std::string> read_gamma_names(const Parameter& table) {
  const Parameter& gammas = table.at_or("gammas", {{"g5", "g5"}});
  if (!gammas.is_list()) return numbered_pairs(gammas.choice({"diagonal", "all"}) == 0);
  std::vector<std::string> names;
  for (const Parameter& pair : gammas.items()) {
    for (const Parameter& name : pair.items(2)) {
      read_gamma(name);
      names.push_back(name.text());
    }
  }
  if (names == numbered_pairs(/*only_diagonal=*/true)) gammas.resolve_to("diagonal");
  if (names == numbered_pairs(/*only_diagonal=*/false)) gammas.resolve_to("all");
  return names;
}

}  // namespace

MesonGammas::MesonGammas(const Parameter& table) : names(read_gamma_names(table)) {
  for (std::size_t i = 0; i < names.size(); i += 2) {
    pairs.push_back({*parse_gamma(names[i]), *parse_gamma(names[i + 1])});
  }
}

}  // namespace modqcd
