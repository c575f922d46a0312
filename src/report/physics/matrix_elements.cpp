// Correlators with an inserted operator, divided by the two-point functions of their hadrons.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/physics/correlators.hpp"
#include "report/physics/effective_mass.hpp"
#include "report/physics/recorded_jobs.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

std::string with_note_on_undivided(std::string_view explanation) {
  return fmt::format(
      "{} A correlator is drawn undivided if the job has no two-point function with the same "
      "quarks, source, sink smearing and momentum.",
      explanation);
}

/// What a section needs to divide by two-point functions.
struct Measurements {
  const Correlators& correlators;
  const RecordedJobs& jobs;

  /// Nothing unless it has as many slices as the correlator that is to be divided.
  [[nodiscard]] std::optional<Resampled> two_point(const Hadron& hadron,
                                                   const std::optional<SinkAndSource>& gammas,
                                                   const LatticeMomentum& momentum,
                                                   const Correlator& numerator) const {
    for (const std::string& name : jobs.two_point_functions_of(hadron)) {
      const Correlator* correlator = correlators.find(name);
      if (correlator == nullptr || correlator->times() != numerator.times()) continue;
      if (auto values = correlator->find(gammas, momentum)) return values;
    }
    return std::nullopt;
  }
};

/// A channel after the division, and the slices on which it may be flat.
struct Ratio {
  Resampled values;
  Window window;
};

LatticeMomentum momentum_in(const Correlator& correlator, const std::string& label) {
  const std::vector<std::int64_t>& n = correlator.integers(label);
  return n.size() == 3 ? LatticeMomentum{n[0], n[1], n[2]} : LatticeMomentum{};
}

/// R(t) = C3(t) / C(s), with the sink at s, which is the last slice of C3.
Slices elastic_ratio(const Slices& c3, const Slices& c) {
  const std::size_t s = c3.size() - 1;
  Slices ratio(c3.size(), undefined);
  for (std::size_t t = 1; t < s; ++t) ratio[t] = c3[t] / c[s];
  return ratio;
}

/// R(t) = C3(t) / B(s) × √[ A(s - t) B(t) B(s) / (B(s - t) A(t) A(s)) ], with the two-point
/// functions A before the current and B after it.
Slices transition_ratio(const Slices& c3, const Slices& a, const Slices& b) {
  const std::size_t s = c3.size() - 1;
  Slices ratio = elastic_ratio(c3, b);
  for (std::size_t t = 1; t < s; ++t) {
    ratio[t] *= std::sqrt(a[s - t] / b[s - t] * b[t] / a[t] * b[s] / a[s]);
  }
  return ratio;
}

std::optional<Ratio> three_point_ratio(const Correlator& correlator, const Channel& channel,
                                       const Transition& transition, const Measurements& all) {
  const LatticeMomentum at_sink = momentum_in(correlator, "sink_momentum");
  LatticeMomentum at_source = channel.momentum;
  for (std::size_t i = 0; i < at_source.size(); ++i) at_source[i] += at_sink[i];
  auto before = all.two_point(transition.before, transition.gammas, at_source, correlator);
  auto after = all.two_point(transition.after, transition.gammas, at_sink, correlator);
  if (!before || !after) return std::nullopt;
  if (transition.before.baryon.empty()) {
    before = derive(forward_wave, *before);
    after = derive(forward_wave, *after);
  }
  const bool is_elastic = transition.before == transition.after && at_source == at_sink;
  const int separation = static_cast<int>(channel.values.whole.size()) - 1;
  return Ratio{is_elastic ? derive(elastic_ratio, channel.values, *after)
                          : derive(transition_ratio, channel.values, *before, *after),
               {{1, separation - 1}, /*ends_at_sink=*/true}};
}

/// The sum over the current's slices grows by the matrix element with each slice that it gains.
Slices growth_of_ratio(const Slices& derivative, const Slices& c) {
  Slices growth(c.size() / 2, undefined);
  for (std::size_t t = 1; t < growth.size(); ++t) {
    growth[t] = derivative[t + 1] / c[t + 1] - derivative[t] / c[t];
  }
  return growth;
}

std::optional<Ratio> feynman_hellmann_ratio(const Correlator& correlator, const Channel& channel,
                                            const Transition& transition, const Measurements& all) {
  if (momentum_in(correlator, "insertion_momentum") != LatticeMomentum{}) return std::nullopt;
  const auto c = all.two_point(transition.after, channel.gammas, channel.momentum, correlator);
  if (!c) return std::nullopt;
  // A meson's backward wave has a sum of its own, which bends the curve well before T/2.
  const int times = correlator.times();
  return Ratio{derive(growth_of_ratio, channel.values, *c),
               {{1, transition.after.baryon.empty() ? times / 4 : times / 2 - 2}}};
}

using RatioFormula = std::optional<Ratio> (*)(const Correlator&, const Channel&, const Transition&,
                                              const Measurements&);

Slices difference(Slices a, const Slices& b) {
  for (std::size_t t = 0; t < a.size(); ++t) a[t] -= b[t];
  return a;
}

/// Channels that share a plot: those of one measurement, or of the difference of two.
struct ChannelsOf {
  const Correlator& correlator;  ///< has their labels
  std::string title;
  std::vector<Channel> channels;
};

/// A current on a nucleon's u quark, minus that on its d quark. The charge g_A is of this kind.
std::optional<ChannelsOf> isovector(const Correlator& up, const Measurements& all) {
  const std::optional<std::string> name = all.jobs.down_partner_of(up.measurement());
  const Correlator* down = name ? all.correlators.find(*name) : nullptr;
  if (down == nullptr || &up != all.correlators.find(up.measurement())) return std::nullopt;
  ChannelsOf result{up, up.title() + " − " + down->title(), up.leading_channels()};
  for (Channel& channel : result.channels) {
    const std::optional<Resampled> other = down->counterpart(channel);
    if (!other) return std::nullopt;
    channel.values = derive(difference, channel.values, *other);
  }
  return result;
}

/// For each measurement a plot of its ratios, and one of the channels that have none.
std::vector<Figure> draw_ratios(CorrelatorKind kind, RatioFormula formula, const char* symbol,
                                const Measurements& all, Findings& findings) {
  std::vector<ChannelsOf> sets;
  for (const Correlator* correlator : all.correlators.of_kind(kind)) {
    sets.push_back({*correlator, correlator->title(), correlator->leading_channels()});
    if (auto u_minus_d = isovector(*correlator, all)) sets.push_back(std::move(*u_minus_d));
  }
  std::vector<Figure> figures;
  for (const auto& [correlator, title, channels] : sets) {
    const auto transition = all.jobs.transition_of(correlator.measurement());
    const Sampling& sampling = channels.front().values.sampling;
    Plot ratios = plot_in_time(title, sampling, symbol);
    Plot undivided = plot_in_time(title, sampling, "undivided correlator");
    for (const Channel& channel : channels) {
      const auto ratio = transition ? formula(correlator, channel, *transition, all) : std::nullopt;
      if (ratio) {
        ratios.curves.push_back(
            findings.fit({title, symbol, channel.label}, ratio->values, ratio->window));
      } else {
        undivided.curves.push_back({channel.label, numbered(channel.values.estimates())});
      }
    }
    if (!ratios.curves.empty()) figures.push_back(draw(ratios));
    if (!undivided.curves.empty()) figures.push_back(draw(undivided));
  }
  return figures;
}

/// B(t) = L³ Q(t) / [ 4/3 A_first(t) A_second(t - d) ], with the walls d slices apart.
std::optional<Ratio> bag_parameter(const Correlator& mixing, const Resampled& q, int d,
                                   const Measurements& all) {
  const auto transition = all.jobs.transition_of(mixing.measurement());
  const std::vector<std::int64_t>& lattice = all.correlators.lattice();
  if (!transition || lattice.size() < 3) return std::nullopt;
  const auto first = all.two_point(transition->before, transition->gammas, {}, mixing);
  const auto second = all.two_point(transition->after, transition->gammas, {}, mixing);
  if (!first || !second) return std::nullopt;
  const auto sites = static_cast<double>(lattice[0] * lattice[1] * lattice[2]);
  const auto formula = [&](const Slices& operators, const Slices& left, const Slices& right) {
    Slices b(d + 1, undefined);
    for (int t = 1; t < d; ++t) {
      const double before_source = transition->boundary_sign * right[mixing.times() + t - d];
      b[t] = sites * operators[t] / (4.0 / 3 * left[t] * before_source);
    }
    return b;
  };
  return Ratio{derive(formula, q, *first, *second), {{1, d - 1}, /*ends_at_sink=*/true}};
}

/// One plot for each measurement, with a curve for each separation.
std::vector<Figure> draw_mixing(const Measurements& all, Findings& findings) {
  std::map<std::string, Plot> plots;
  for (const Correlator* mixing : all.correlators.of_kind(CorrelatorKind::four_quark)) {
    const std::string& name = mixing->measurement();
    const auto d = static_cast<int>(std::clamp<std::int64_t>(
        mixing->attribute<std::int64_t>("separation").value_or(0), 0, mixing->times() - 1));
    const std::string label = fmt::format("separation {}", d);
    const Resampled q = mixing->find().value();
    const auto bag = bag_parameter(*mixing, q, d, all);
    const Plot empty = plot_in_time(name, q.sampling, bag ? "bare B_K" : "undivided correlator");
    plots.try_emplace(name, empty)
        .first->second.curves.push_back(
            bag ? findings.fit({name, "bare B_K", label}, bag->values, bag->window)
                : Curve{label, numbered(q.estimates())});
  }
  std::vector<Figure> figures;
  for (const auto& entry : plots) figures.push_back(draw(entry.second));
  return figures;
}

}  // namespace

void write_matrix_elements(const Correlators& correlators, const RecordedJobs& jobs, Draft& draft) {
  const Measurements all{correlators, jobs};
  draft.page.section(
      "Three-point functions",
      with_note_on_undivided(
          "The ratio R of the three-point function to the two-point functions tends to the "
          "bare matrix element, far from both the source and the sink. Each channel is "
          "named by its insertion and its momentum transfer q. An axial charge is in the "
          "imaginary part. The nucleon's g_A is that of the u quark minus that of the d quark."),
      draw_ratios(CorrelatorKind::three_point, three_point_ratio, "ratio R", all, draft.findings));
  draft.page.section(
      "Feynman-Hellmann correlators",
      with_note_on_undivided(
          "At q = 0, the derivative of the two-point function is divided by that function itself. "
          "The slope of this ratio, from t to t + 1, tends to the bare matrix element."),
      draw_ratios(CorrelatorKind::feynman_hellmann, feynman_hellmann_ratio, "slope", all,
                  draft.findings));
  draft.page.section(
      "Four-quark operators",
      "The operator VV + AA of kaon mixing, divided by its value in vacuum saturation, tends to "
      "the bare bag parameter B_K. The operator is drawn undivided unless the sources are walls "
      "and the job has the meson [\"gtg5\", \"g5\"] on them.",
      draw_mixing(all, draft.findings));
}

}  // namespace modqcd::report
