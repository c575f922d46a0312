#include "chroma/measurements/hadrons/momenta.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace modqcd::chroma {

Momentum read_momentum(const Element& components) {
  constexpr int largest = 1 << 12;
  const Momentum momentum = components.triple();
  if (canonical(momentum).front() > largest) {
    components.refuse("must lie within ±" + std::to_string(largest));
  }
  return momentum;
}

int read_momentum_square(const Element& square) {
  constexpr int largest = 200;
  return square.integer(0, largest);
}

std::vector<Momentum> momenta_within(int longest_square, const Momentum& centre) {
  const auto reach = static_cast<int>(std::sqrt(longest_square));
  std::vector<Momentum> momenta;
  for (int z = -reach; z <= reach; ++z) {
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        if (x * x + y * y + z * z > longest_square) continue;
        momenta.push_back({centre[0] + x, centre[1] + y, centre[2] + z});
      }
    }
  }
  return momenta;
}

Momentum canonical(Momentum momentum) {
  for (int& n : momentum) n = std::abs(n);
  std::sort(momentum.rbegin(), momentum.rend());
  return momentum;
}

Projection chromas_projection(std::vector<Momentum> momenta, const Coordinate& origin) {
  for (Momentum& p : momenta) p = {-p[0], -p[1], -p[2]};
  return {std::move(momenta), origin};
}

Momenta::Momenta(const Element& parameters)
    : waves_(momenta_within(read_momentum_square(parameters.at("mom2_max")))) {
  const bool averages = parameters.at("avg_equiv_mom").boolean();
  std::map<Momentum, std::vector<std::size_t>> by_reversed_label;  // so that x runs fastest
  for (std::size_t wave = 0; wave < waves_.size(); ++wave) {
    const Momentum label = averages ? canonical(waves_[wave]) : waves_[wave];
    by_reversed_label[{label[2], label[1], label[0]}].push_back(wave);
  }
  for (const auto& [p, waves] : by_reversed_label) entries_.push_back({{p[2], p[1], p[0]}, waves});
}

void Momenta::write(const Writer& parent, const std::string& tag,
                    std::span<const std::complex<double>> correlator) const {
  const std::size_t times = correlator.size() / waves_.size();
  const Writer list = parent.open("momenta");
  int number = 0;
  for (const Entry& entry : entries_) {
    std::vector<std::complex<double>> mean(times);
    for (const std::size_t wave : entry.waves) {
      for (std::size_t t = 0; t < times; ++t) {
        mean[t] += correlator[wave * times + t] / static_cast<double>(entry.waves.size());
      }
    }
    const Writer item = list.open("elem");
    item.add("sink_mom_num", number++);
    item.add("sink_mom", entry.label);
    item.add(tag, mean);
  }
}

}  // namespace modqcd::chroma
