#include "chroma/measurements/momenta.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace modqcd::chroma {

Momenta::Momenta(int longest_square, bool averages) {
  const auto reach = static_cast<int>(std::sqrt(longest_square));
  std::map<Momentum, std::vector<std::size_t>> by_reversed_label;  // so that x runs fastest
  for (int z = -reach; z <= reach; ++z) {
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        if (x * x + y * y + z * z > longest_square) continue;
        Momentum rising{std::abs(x), std::abs(y), std::abs(z)};
        std::ranges::sort(rising);
        by_reversed_label[averages ? rising : Momentum{z, y, x}].push_back(waves_.size());
        waves_.push_back({-x, -y, -z});
      }
    }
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
