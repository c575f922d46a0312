#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/correlators.hpp"
#include "report/plot.hpp"
#include "report/results.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

constexpr const char* time_label = "time from the source";

/// The m for which C is a sum of exp(-m t) and exp(m t) on slices t - 1, t and t + 1.
Slices effective_mass(const std::vector<Slices>& means) {
  const Slices& c = means.front();
  Slices mass(c.size(), std::nan(""));
  for (std::size_t t = 1; t + 1 < c.size(); ++t) {
    mass[t] = std::acosh((c[t - 1] + c[t + 1]) / (2 * c[t]));
  }
  return mass;
}

/// The source's own slice is a contact term, and is left out.
Slices ratio_away_from_source(const std::vector<Slices>& means) {
  Slices ratio(means[0].size(), std::nan(""));
  for (std::size_t t = 1; t < ratio.size(); ++t) ratio[t] = means[0][t] / means[1].at(t);
  return ratio;
}

/// The size of the sum over sources, away from the source's slice.
double signal_of(const std::vector<Slices>& rows) {
  double signal = 0;
  for (std::size_t t = 1; t < rows.front().size(); ++t) {
    double sum = 0;
    for (const Slices& row : rows) sum += row[t];
    signal += std::abs(sum);
  }
  return std::isnan(signal) ? 0 : signal;
}

class EffectiveMassSection : public Section {
 public:
  void add(const std::string& /*configuration*/, const Datasets& results) override {
    for (const std::string& name : measurements_with(results, "gammas")) {
      const auto correlator = results.find(name + "/correlator");
      if (correlator == results.end() || correlator->second.shape.size() != 4) continue;
      if (!mesons_.contains(name)) mesons_[name] = strongest_channels(results, name);
      for (Channel& channel : mesons_[name]) {
        channel.samples.add_configuration(rows_of(correlator->second, channel.index, channel.part));
      }
    }
  }

  void write(Page& page) const override {
    std::vector<Figure> figures;
    for (const auto& [name, channels] : mesons_) {
      if (channels.empty()) continue;
      Plot plot{name + ": " + channels.front().samples.description(), time_label};
      for (const Channel& channel : channels) {
        plot.curves.push_back({channel.label, jackknife({&channel.samples}, effective_mass)});
      }
      figures.push_back(draw(plot));
    }
    if (figures.empty()) return;
    page.heading("Effective masses");
    page.paragraph(fmt::format(
        "arcosh[(C(t − 1) + C(t + 1)) / 2C(t)] in lattice units, with jackknife errors. Each plot "
        "has up to {} channels, the strongest first, named by sink, source and momentum.",
        most_channels));
    page.figures_side_by_side(figures);
  }

 private:
  static constexpr std::size_t most_channels = 4;

  struct Channel {
    std::size_t index = 0;
    Part part = Part::real;
    double signal = 0;
    std::string label{};
    Samples samples{};
  };

  static std::vector<Channel> strongest_channels(const Datasets& results, const std::string& name) {
    const Dataset& correlator = results.at(name + "/correlator");
    std::vector<Channel> channels;
    for (std::size_t index = 0; index < channel_count(correlator); ++index) {
      const double real = signal_of(rows_of(correlator, index, Part::real));
      const double imaginary = signal_of(rows_of(correlator, index, Part::imaginary));
      channels.push_back(
          {index, real >= imaginary ? Part::real : Part::imaginary, std::max(real, imaginary)});
    }
    std::stable_sort(channels.begin(), channels.end(),
                     [](const Channel& a, const Channel& b) { return a.signal > b.signal; });
    channels.resize(std::min(channels.size(), most_channels));

    const auto& gammas = values_of<std::string>(results, name + "/gammas");
    const std::size_t momenta = correlator.shape[2];
    for (Channel& channel : channels) {
      const std::size_t pair = channel.index / momenta;
      channel.label = fmt::format("{}, {}, {}{}", gammas.at(2 * pair), gammas.at(2 * pair + 1),
                                  momentum_label(results, name, channel.index % momenta),
                                  channel.part == Part::real ? "" : ", imaginary part");
    }
    return channels;
  }

  std::map<std::string, std::vector<Channel>> mesons_;
};

class ResidualMassSection : public Section {
 public:
  void add(const std::string& /*configuration*/, const Datasets& results) override {
    for (const std::string& name : measurements_with(results, "pj5q")) {
      if (!results.contains(name + "/pp")) continue;
      sums_[name].pj5q.add_configuration(rows_of(results.at(name + "/pj5q")));
      sums_[name].pp.add_configuration(rows_of(results.at(name + "/pp")));
    }
  }

  void write(Page& page) const override {
    if (sums_.empty()) return;
    std::vector<Figure> figures;
    for (const auto& [name, sums] : sums_) {
      figures.push_back(
          draw({name + ": " + sums.pp.description(),
                time_label,
                {{"pj5q / pp", jackknife({&sums.pj5q, &sums.pp}, ratio_away_from_source)}}}));
    }
    page.heading("Residual masses");
    page.paragraph("The ratio of the means, in lattice units, with jackknife errors.");
    page.figures_side_by_side(figures);
  }

 private:
  struct Sums {
    Samples pj5q;
    Samples pp;
  };

  std::map<std::string, Sums> sums_;
};

}  // namespace

std::unique_ptr<Section> effective_mass_section() {
  return std::make_unique<EffectiveMassSection>();
}

std::unique_ptr<Section> residual_mass_section() {
  return std::make_unique<ResidualMassSection>();
}

}  // namespace modqcd::report
