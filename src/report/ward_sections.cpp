// What follows from the conserved currents, alone or with mesons of the same quark and source.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "fields/algebra/gamma.hpp"
#include "report/correlators.hpp"
#include "report/plot.hpp"
#include "report/results.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

using Rows = std::vector<Slices>;

/// One ward or conserved_vector measurement on one configuration.
struct Ward {
  const Datasets& results;
  std::string name;

  [[nodiscard]] const Dataset& pp() const { return results.at(name + "/pp"); }
  /// The dataset whose attributes name the quark and the source.
  [[nodiscard]] const Dataset& described() const {
    const auto found = results.find(name + "/correlator");
    return found != results.end() ? found->second : pp();
  }

  /// None if the dataset is missing.
  [[nodiscard]] Rows rows(const std::string& leaf) const {
    const auto found = results.find(name + "/" + leaf);
    return found != results.end() ? rows_of(found->second) : Rows{};
  }
};

struct Meson {
  const Dataset* correlator;
  Rows rows;
};

/// The rows of a measurement's correlator for one of its pairs; none if it lacks zero momentum.
Rows rows_at_rest(const Datasets& results, const std::string& name, std::size_t pair) {
  const auto& momenta = values_of<std::int64_t>(results, name + "/momenta");
  const auto correlator = results.find(name + "/correlator");
  const std::size_t count = momenta.size() / 3;
  for (std::size_t p = 0; p < count && correlator != results.end(); ++p) {
    if (std::count(&momenta[3 * p], &momenta[3 * p] + 3, 0) < 3) continue;
    return rows_of(correlator->second, pair * count + p);
  }
  return {};
}

/// The meson with these matrices and no momentum, if the measurement has it or its negative.
Rows channel_at_rest(const Datasets& results, const std::string& name, const Gamma& sink,
                     const Gamma& source) {
  const auto& gammas = values_of<std::string>(results, name + "/gammas");
  constexpr Gamma minus_one{.power_of_i = 2};
  for (std::size_t pair = 0; 2 * pair + 1 < gammas.size(); ++pair) {
    const std::optional<Gamma> own = parse_gamma(gammas[2 * pair]);
    if (parse_gamma(gammas[2 * pair + 1]) != source || (own != sink && own != minus_one * sink)) {
      continue;
    }
    Rows rows = rows_at_rest(results, name, pair);
    for (Slices& row : rows) {
      for (double& value : row) value *= own == sink ? 1 : -1;
    }
    return rows;
  }
  return {};
}

/// The mesons of the ward's quark and source that have that channel.
std::vector<Meson> mesons_beside(const Ward& ward, const Gamma& sink,
                                 const Gamma& source = gamma_5) {
  std::vector<Meson> mesons;
  for (const std::string& name : measurements_with(ward.results, "gammas")) {
    const auto found = ward.results.find(name + "/correlator");
    if (found == ward.results.end()) continue;
    const auto agrees = [&](const std::string& key) {
      const auto own = attribute_of<std::string>(found->second, key);
      return own && own == attribute_of<std::string>(ward.described(), key);
    };
    if (!agrees("quarks") || !agrees("sources")) continue;
    Rows rows = channel_at_rest(ward.results, name, sink, source);
    if (!rows.empty()) mesons.push_back({&found->second, std::move(rows)});
  }
  return mesons;
}

/// A quantity as a formula of correlators.
struct Recipe {
  std::vector<Rows> inputs;
  Formula formula;
};

/// The source's own slice is a contact term, and is left out.
Slices ratio_away_from_source(const std::vector<Slices>& means) {
  Slices ratio(means[0].size(), std::nan(""));
  for (std::size_t t = 1; t < ratio.size(); ++t) ratio[t] = means[0][t] / means[1][t];
  return ratio;
}

std::optional<Recipe> residual_mass(const Ward& ward) {
  return Recipe{{ward.rows("pj5q"), ward.rows("pp")}, ratio_away_from_source};
}

/// The conserved current lies half a slice ahead of the local one. Both vanish at T/2.
Slices axial_ratio(const std::vector<Slices>& means) {
  const Slices& conserved = means[0];
  const Slices& local = means[1];
  Slices ratio(local.size(), std::nan(""));
  for (std::size_t t = 1; t + 2 < local.size(); ++t) {
    if (2 * t == local.size()) continue;
    ratio[t] = (conserved[t] + conserved[t - 1]) / (4 * local[t]) +
               conserved[t] / (local[t] + local[t + 1]);
  }
  return ratio;
}

std::optional<Recipe> axial_renormalisation(const Ward& ward) {
  for (Meson& meson : mesons_beside(ward, gamma_t * gamma_5)) {
    if (attribute_of<std::string>(*meson.correlator, "sink") != "point") continue;
    return Recipe{{ward.rows("pa0"), std::move(meson.rows)}, axial_ratio};
  }
  return std::nullopt;
}

/// From the first spatial current with its own γ at the source that has a local partner.
std::optional<Recipe> vector_renormalisation(const Ward& ward) {
  const auto& currents = values_of<std::string>(ward.results, ward.name + "/currents");
  for (std::size_t pair = 0; 2 * pair + 1 < currents.size(); ++pair) {
    const std::optional<Gamma> gamma = parse_gamma("g" + currents[2 * pair]);
    Rows conserved = rows_at_rest(ward.results, ward.name, pair);
    if (!gamma || gamma == gamma_t || parse_gamma(currents[2 * pair + 1]) != gamma ||
        conserved.empty()) {
      continue;
    }
    for (Meson& meson : mesons_beside(ward, *gamma, *gamma)) {
      if (attribute_of<std::string>(*meson.correlator, "sink") != "point") continue;
      return Recipe{{std::move(conserved), std::move(meson.rows)}, ratio_away_from_source};
    }
  }
  return std::nullopt;
}

/// From pp, pj5q, and the pion whose sink mirrors its source. With that, pp² / (points × mirrored)
/// is the correlator of one local point, |⟨0|P|π⟩|² / 2m × [exp(-m t) + exp(-m (T - t))].
Formula decay_constant_formula(double quark_mass, std::int64_t points) {
  return [=](const std::vector<Slices>& means) {
    const Slices& pp = means[0];
    const Slices mass = cosh_mass(pp);
    Slices f(pp.size());
    for (std::size_t t = 0; t < f.size(); ++t) {
      const double m = mass[t];
      const double decay =
          std::exp(-m * static_cast<double>(t)) + std::exp(-m * static_cast<double>(f.size() - t));
      const double local = pp[t] / means[2][t] * pp[t] / static_cast<double>(points);
      f[t] = 2 * (quark_mass + means[1][t] / pp[t]) * std::sqrt(2 * m * local / decay) / (m * m);
    }
    return f;
  };
}

std::optional<Recipe> decay_constant(const Ward& ward) {
  const auto mass = attribute_of<double>(ward.pp(), "mass");
  std::vector<Meson> pions = mesons_beside(ward, gamma_5);
  pions.insert(pions.begin(), Meson{&ward.pp(), ward.rows("pp")});
  for (Meson& pion : pions) {
    const auto points = attribute_of<std::int64_t>(*pion.correlator, "source_points");
    if (!mass || !points) continue;
    return Recipe{{ward.rows("pp"), ward.rows("pj5q"), std::move(pion.rows)},
                  decay_constant_formula(*mass, *points)};
  }
  return std::nullopt;
}

/// Plots one quantity for each measurement that has what it needs.
class WardSection : public Section {
 public:
  struct Quantity {
    const char* heading;
    const char* explanation;
    const char* symbol;
    std::optional<Recipe> (*recipe)(const Ward&);
    const char* marker = "pp";  ///< a dataset that only those measurements have
  };

  explicit WardSection(const Quantity& quantity) : quantity_(quantity) {}

  void add(const std::string& /*configuration*/, const Datasets& results) override {
    for (const std::string& name : measurements_with(results, quantity_.marker)) {
      const std::optional<Recipe> recipe = quantity_.recipe({results, name});
      if (!recipe || !is_complete(*recipe)) continue;
      Series& series = series_[name];
      series.formula = recipe->formula;
      series.inputs.resize(recipe->inputs.size());
      for (std::size_t i = 0; i < series.inputs.size(); ++i) {
        series.inputs[i].add_configuration(recipe->inputs[i]);
      }
    }
  }

  void write(Page& page) const override {
    if (series_.empty()) return;
    std::vector<Figure> figures;
    for (const auto& [name, series] : series_) {
      std::vector<const Samples*> inputs;
      for (const Samples& input : series.inputs) inputs.push_back(&input);
      figures.push_back(draw({name + ": " + inputs.front()->description(),
                              time_label,
                              {{quantity_.symbol, jackknife(inputs, series.formula)}}}));
    }
    page.heading(quantity_.heading);
    page.paragraph(quantity_.explanation);
    page.figures_side_by_side(figures);
  }

 private:
  struct Series {
    std::vector<Samples> inputs;
    Formula formula;
  };

  static bool is_complete(const Recipe& recipe) {
    return std::ranges::all_of(recipe.inputs, [&](const Rows& rows) {
      return !rows.empty() && rows.front().size() == recipe.inputs.front().front().size();
    });
  }

  Quantity quantity_;
  std::map<std::string, Series> series_;
};

}  // namespace

std::unique_ptr<Section> residual_mass_section() {
  return std::make_unique<WardSection>(WardSection::Quantity{
      "Residual masses", "The ratio of the means, in lattice units, with jackknife errors.",
      "pj5q / pp", residual_mass});
}

std::unique_ptr<Section> axial_renormalisation_section() {
  return std::make_unique<WardSection>(WardSection::Quantity{
      "Renormalisation of the axial current",
      "The conserved current over the local one, with jackknife errors. Z_A is the plateau.", "Z_A",
      axial_renormalisation});
}

std::unique_ptr<Section> vector_renormalisation_section() {
  return std::make_unique<WardSection>(WardSection::Quantity{
      "Renormalisation of the vector current",
      "The conserved current over the local one, with jackknife errors. Z_V is the plateau.", "Z_V",
      vector_renormalisation, "currents"});
}

std::unique_ptr<Section> decay_constant_section() {
  return std::make_unique<WardSection>(WardSection::Quantity{
      "Pion decay constants",
      "2 (m + m_res) ⟨0|P|π⟩ / m_π² in lattice units, from the effective mass and amplitude on "
      "each slice, with jackknife errors. In this normalisation nature has 130 MeV.",
      "f_π", decay_constant});
}

}  // namespace modqcd::report
