// Z_V and the connected vacuum polarisation of one flavour, from its vector correlators at rest.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/derived.hpp"
#include "measurements/correlators/meson_gammas.hpp"
#include "measurements/kinds.hpp"

namespace modqcd {
namespace {

using Slices = std::vector<double>;

constexpr double fine_structure = 1 / 137.035999;

/// Π(q²) - Π(0)
double polarisation(const Slices& g, double q) {
  double sum = 0;
  for (std::size_t k = 1; k < g.size(); ++k) {
    const auto t = static_cast<double>(std::min(k, g.size() - k));
    sum += g[k] * (t * t / 2 - 2 * std::pow(std::sin(q * t / 2) / q, 2));
  }
  return sum;
}

/// 4α² ∫ dx (1 - x) [Π(q²) - Π(0)] from 0 to 1, at q² = m² x² / (1 - x), by the midpoint rule.
double anomaly(const Slices& g, double mass) {
  constexpr int points = 1 << 16;
  double sum = 0;
  for (int i = 0; i < points; ++i) {
    const double x = (i + 0.5) / points;
    sum += (1 - x) * polarisation(g, mass * x / std::sqrt(1 - x));
  }
  return 4 * fine_structure * fine_structure * sum / points;
}

/// Where the correlators of the three directions lie in one measurement's rows.
struct VectorChannels {
  std::string measurement;
  std::array<std::size_t, 3> channels;

  /// The mean over the entries and the directions.
  [[nodiscard]] Slices mean(const Datasets& file) const {
    const Dataset& correlator = file.at(measurement + "/correlator");
    const auto& values = std::get<std::vector<std::complex<double>>>(correlator.values);
    const std::size_t entries = correlator.shape.front();
    Slices sum(correlator.shape.back());
    for (std::size_t first = 0; first < values.size(); first += values.size() / entries) {
      for (const std::size_t channel : channels) {
        for (std::size_t t = 0; t < sum.size(); ++t) {
          sum[t] += values[first + channel * sum.size() + t].real() /
                    static_cast<double>(entries * channels.size());
        }
      }
    }
    return sum;
  }
};

/// `labels` has the sink and the source of each pair in turn. A sink is `prefix` and a direction.
VectorChannels find_channels(const Parameter& name, const Parameter& table,
                             const std::vector<std::string>& labels, const std::string& prefix) {
  const std::vector<Momentum> momenta = read_momenta(table);
  const std::size_t at_rest = std::ranges::find(momenta, Momentum{}) - momenta.begin();
  if (at_rest == momenta.size()) name.refuse("names a measurement that lacks the zero momentum");
  VectorChannels found{table.key(), {}};
  for (int i = 0; i < time_direction; ++i) {
    const std::string sink = prefix + "xyz"[i];
    const std::string source = std::string("g") + "xyz"[i];
    std::size_t pair = 0;
    while (2 * pair < labels.size() && (labels[2 * pair] != sink || labels[2 * pair + 1] != source))
      ++pair;
    if (2 * pair == labels.size()) {
      name.refuse("names a measurement that lacks [\"" + sink + "\", \"" + source + "\"]");
    }
    found.channels[i] = pair * momenta.size() + at_rest;
  }
  return found;
}

std::vector<std::string> current_labels(const Parameter& conserved) {
  std::vector<std::string> labels;
  // The measurement has asked for its default already.
  for (const Parameter& pair : conserved.at_or("currents", {}).items()) {
    for (const Parameter& label : pair.items()) labels.push_back(label.text());
  }
  return labels;
}

class VacuumPolarisationTask : public DerivedTask {
 public:
  VacuumPolarisationTask(const Parameter& table, TaskSetup& setup) {
    const Parameter& conserved =
        earlier_measurement(table.at("conserved"), {"conserved_vector"}, setup);
    const Parameter& local_name = table.at("local");
    const Parameter& best = earlier_measurement(local_name, {"meson", "low_mode_averaging"}, setup);
    const Parameter* averaged = best.find("measure");
    const Parameter& local =
        averaged != nullptr ? earlier_measurement(*averaged, {"meson"}, setup) : best;
    const PointToPointMeson meson(local, local_name, setup);
    if (meson.is_smeared) local_name.refuse("must name a meson without smearing");
    const auto is_other_quark = [&](const Parameter& quark) {
      return quark.text() != conserved.at("quark").text();
    };
    if (std::ranges::any_of(local.at("quarks").items(), is_other_quark) ||
        meson.source.text() != conserved.at("source").text()) {
      local_name.refuse("must name a meson with the quark and the source of 'conserved'");
    }
    points_ = static_cast<double>(meson.points);
    conserved_ = find_channels(table.at("conserved"), conserved, current_labels(conserved), "");
    local_ = find_channels(local_name, local, MesonGammas(local).names, "g");
    best_local_ = {best.key(), local_.channels};

    const std::vector<Parameter>& plateau = table.at("plateau").items(2);
    first_ = plateau[0].integer(1, setup.lattice[time_direction] / 2);
    last_ = plateau[1].integer(first_, setup.lattice[time_direction] / 2);
    if (const Parameter* known = table.find("z_v")) known_z_v_ = known->positive_real();
    if (const Parameter* mass = table.find("muon_mass")) muon_mass_ = mass->positive_real();
  }

  void complete(const std::string& name, Datasets& file) const override {
    const Slices conserved = conserved_.mean(file);
    const Slices local = local_.mean(file);
    const Slices best_local = best_local_.mean(file);
    const std::size_t times = local.size();
    const double measured_z_v = on_plateau(conserved) / on_plateau(local);
    const double z_v = known_z_v_.value_or(measured_z_v);

    // The low modes' correction has the mean zero, so it serves the conserved current too.
    std::array<Slices, 2> g;
    for (std::size_t t = 0; t < times; ++t) {
      g[0].push_back(z_v * (conserved[t] + z_v * (best_local[t] - local[t])) / points_);
      g[1].push_back(z_v * z_v * best_local[t] / points_);
    }
    Slices q_squared;
    for (std::size_t n = 1; n <= times / 2; ++n) {
      q_squared.push_back(std::pow(2 * std::numbers::pi * n / times, 2));
    }
    Slices correlators;
    Slices polarisations;
    Slices anomalies;
    for (const Slices& one : g) {
      correlators.insert(correlators.end(), one.begin(), one.end());
      for (const double q2 : q_squared) polarisations.push_back(polarisation(one, std::sqrt(q2)));
      if (muon_mass_) anomalies.push_back(anomaly(one, *muon_mass_));
    }
    file[name + "/z_v"] = {{}, Slices{measured_z_v}};
    file[name + "/g"] = {{g.size(), times}, correlators};
    file[name + "/q_squared"] = {{q_squared.size()}, q_squared};
    file[name + "/polarisation"] = {{g.size(), q_squared.size()}, polarisations};
    if (muon_mass_) file[name + "/a_mu"] = {{g.size()}, anomalies};
  }

 private:
  /// The sum over the plateau's slices, on both sides of the source.
  [[nodiscard]] double on_plateau(const Slices& correlator) const {
    double sum = 0;
    for (int t = first_; t <= last_; ++t) sum += correlator[t] + correlator[correlator.size() - t];
    return sum;
  }

  VectorChannels conserved_;
  VectorChannels local_;
  VectorChannels best_local_;  ///< with low-mode averaging, if there is any
  double points_;
  int first_;
  int last_;
  std::optional<double> known_z_v_;
  std::optional<double> muon_mass_;
};

}  // namespace

TaskKind built_in::vacuum_polarisation_kind() {
  return {TaskKind::Section::measure,
          "vacuum_polarisation",
          {"conserved", "local", "plateau", "z_v", "muon_mass"},
          make_task<VacuumPolarisationTask>};
}

}  // namespace modqcd
