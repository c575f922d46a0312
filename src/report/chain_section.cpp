#include "report/chain_section.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "io/chain_history.hpp"
#include "report/balance.hpp"
#include "report/plot.hpp"

namespace modqcd::report {
namespace {

/// Errors take in autocorrelation up to the length of one bin.
constexpr std::size_t bins = 20;
constexpr std::size_t most_points = 1000;

struct Chain {
  std::string name;
  io::ChainHistory history;
};

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

std::string binned_mean(std::span<const double> series) {
  const std::size_t count = std::min(bins, series.size());
  const double mean = mean_of(series);
  if (count < 2) return as_text({mean, std::nan("")});
  double squares = 0;
  for (std::size_t bin = 0; bin < count; ++bin) {
    const std::size_t first = bin * series.size() / count;
    const std::size_t end = (bin + 1) * series.size() / count;
    squares += std::pow(mean_of(series.subspan(first, end - first)) - mean, 2);
  }
  return as_text({mean, std::sqrt(squares / static_cast<double>(count * (count - 1)))});
}

Table summary_of(const std::vector<Chain>& chains) {
  Table table{{"chain", "trajectories", "acceptance", "plaquette", "ΔH", "exp(-ΔH)"}};
  for (const auto& [name, history] : chains) {
    std::vector<double> weights;
    for (const double delta_h : history.delta_h) weights.push_back(std::exp(-delta_h));
    const auto accepted = static_cast<double>(std::ranges::count(history.accepted, 1));
    table.push_back({name, std::to_string(history.trajectories()),
                     percent(accepted / history.trajectories()), binned_mean(history.plaquette),
                     binned_mean(history.delta_h), binned_mean(weights)});
  }
  return table;
}

/// A long history is drawn as the means of blocks.
Figure draw_history(const std::string& title, const std::vector<Chain>& chains,
                    std::vector<double> io::ChainHistory::*member) {
  std::size_t longest = 0;
  for (const Chain& chain : chains) longest = std::max(longest, (chain.history.*member).size());
  const std::size_t block = (longest + most_points - 1) / most_points;
  Plot plot{.title = title,
            .x_label = block == 1 ? "trajectory" : fmt::format("block of {} trajectories", block)};
  for (const Chain& chain : chains) {
    const std::span series(chain.history.*member);
    Curve& curve = plot.curves.emplace_back(Curve{chain.name, {}});
    curve.points.push_back({std::nan(""), std::nan("")});  // trajectories count from 1
    for (std::size_t first = 0; first + block <= series.size(); first += block) {
      curve.points.push_back({mean_of(series.subspan(first, block)), std::nan("")});
    }
  }
  return draw(plot);
}

}  // namespace

void write_chains(const std::filesystem::path& directory, Page& page) {
  std::vector<Chain> chains;
  for (const std::filesystem::path& folder : io::begun_chains(directory)) {
    const io::ChainHistory history = io::ChainHistory::read(folder).value_or(io::ChainHistory{});
    if (history.trajectories() == 0) continue;
    chains.push_back({folder == directory ? "chain" : folder.filename().string(), history});
  }
  if (chains.empty()) return;
  page.heading("Markov chains");
  page.table(summary_of(chains));
  page.figures_side_by_side(
      {draw_history("Plaquette history", chains, &io::ChainHistory::plaquette),
       draw_history("ΔH history", chains, &io::ChainHistory::delta_h)});
}

}  // namespace modqcd::report
