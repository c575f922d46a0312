#include "report/physics/correlators.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <span>

#include "base/errors.hpp"
#include "input/file_patterns.hpp"

namespace modqcd::report {
namespace {

constexpr std::size_t most_channels = 4;

/// The source's slice has a contact term, so it counts only if the others are empty.
double size_of(std::span<const double> slices) {
  double away = 0;
  for (const double value : slices.subspan(1)) away += std::isnan(value) ? 0 : std::abs(value);
  return away > 0 ? away : std::fmax(std::abs(slices.front()), 0.0);
}

Slices negated(Slices values) {
  for (double& value : values) value = -value;
  return values;
}

/// "[1, 0]" for the channel of that number, among those of the axes before the last.
std::string indices_of(std::size_t channel, const std::vector<std::size_t>& shape) {
  std::vector<std::size_t> indices(shape.size() - 1);
  for (std::size_t axis = indices.size(); axis-- > 0; channel /= shape[axis]) {
    indices[axis] = channel % shape[axis];
  }
  return fmt::format("[{}]", fmt::join(indices, ", "));
}

std::set<std::string> measurements_in(const Datasets& results) {
  std::set<std::string> names;
  for (const auto& entry : results) names.insert(entry.first.substr(0, entry.first.find('/')));
  for (const char* reserved : {"gauge", "job", "solves"}) names.erase(reserved);
  return names;
}

}  // namespace

Plot plot_in_time(const std::string& name, const Sampling& sampling, const std::string& y_label) {
  return {name + ": " + sampling.description(), "time from the source", y_label};
}

Correlator::Correlator(CorrelatorKind kind, const std::string& measurement, const std::string& name,
                       const Dataset& dataset, const Datasets& results)
    : kind_(kind),
      measurement_(measurement),
      name_(name),
      shape_(dataset.shape.begin() + 1, dataset.shape.end()),
      attributes_(dataset.attributes) {
  for (const char* label : {"momenta", "gammas", "currents", "insertions", "separation",
                            "sink_momentum", "insertion_momentum"}) {
    const auto found = results.find(measurement + "/" + label);
    if (found != results.end()) labels_[label] = found->second;
  }
}

void Correlator::add(SamplePlace configuration, const Dataset& dataset) {
  if (dataset.shape.back() != shape_.back() && kind_ != CorrelatorKind::users_own) {
    throw InputError("its time extent differs from that of the earlier results");
  }
  const auto* reals = std::get_if<std::vector<double>>(&dataset.values);
  const auto* complexes = std::get_if<std::vector<std::complex<double>>>(&dataset.values);
  const std::size_t count = reals != nullptr ? reals->size() : complexes->size();
  const std::size_t row_size = count / dataset.shape.front();
  std::vector<Slices> real_rows(dataset.shape.front());
  std::vector<Slices> imaginary_rows(dataset.shape.front());
  for (std::size_t i = 0; i < count; ++i) {
    const std::complex<double> value = reals != nullptr ? (*reals)[i] : (*complexes)[i];
    real_rows[i / row_size].push_back(value.real());
    imaginary_rows[i / row_size].push_back(value.imag());
  }
  real_.add(configuration, real_rows);
  imaginary_.add(configuration, imaginary_rows);
}

std::string Correlator::title() const {
  return name_ == "correlator" ? measurement_ : measurement_ + "/" + name_;
}

Plot Correlator::plot(const std::string& y_label) const {
  return plot_in_time(title(), real_.sampling(), y_label);
}

std::size_t Correlator::channel_count() const {
  return std::reduce(shape_.begin(), shape_.end() - 1, std::size_t{1}, std::multiplies{});
}

// The axes are insertion, pair of matrices and momentum, as far as the measurement has them.
Channel Correlator::describe(std::size_t channel) const {
  const auto& insertions = values_of<std::string>(labels_, "insertions");
  const bool is_conserved = kind_ == CorrelatorKind::conserved_vector;
  const auto& gammas = values_of<std::string>(labels_, is_conserved ? "currents" : "gammas");
  const auto& momenta = integers("momenta");
  const std::size_t pair_count = std::max<std::size_t>(gammas.size() / 2, 1);
  const std::size_t momentum_count = std::max<std::size_t>(momenta.size() / 3, 1);
  if (std::max<std::size_t>(insertions.size(), 1) * pair_count * momentum_count !=
      channel_count()) {
    return {indices_of(channel, shape_), {}, {}, {}};
  }

  Channel described{};
  std::vector<std::string> words;
  if (!insertions.empty()) words.push_back(insertions[channel / momentum_count / pair_count]);
  if (gammas.size() >= 2) {
    const auto pair = std::span(gammas).subspan(2 * (channel / momentum_count % pair_count), 2);
    words.insert(words.end(), pair.begin(), pair.end());
    const auto sink = parse_gamma((is_conserved ? "g" : "") + pair[0]);
    const auto source = parse_gamma(pair[1]);
    if (sink && source) described.gammas = SinkAndSource{*sink, *source};
  }
  if (momenta.size() >= 3) {
    std::copy_n(&momenta[3 * (channel % momentum_count)], 3, described.momentum.begin());
    words.push_back(fmt::format("{} = ({})", kind_ == CorrelatorKind::three_point ? 'q' : 'p',
                                fmt::join(described.momentum, ", ")));
  }
  described.label = words.empty() ? name_ : fmt::format("{}", fmt::join(words, ", "));
  return described;
}

std::vector<Channel> Correlator::leading_channels() const {
  struct Candidate {
    std::size_t channel;
    std::int64_t momentum_squared;
    double size;
    bool is_imaginary;
  };
  const std::size_t slices = shape_.back();
  const auto& separation = integers("separation");
  const std::size_t shown = kind_ == CorrelatorKind::three_point && !separation.empty()
                                ? std::clamp<std::size_t>(separation.front() + 1, 1, slices)
                                : slices;
  const Slices real = real_.mean();
  const Slices imaginary = imaginary_.mean();
  std::vector<Candidate> candidates;
  for (std::size_t channel = 0; channel < channel_count(); ++channel) {
    const LatticeMomentum n = describe(channel).momentum;
    const double real_size = size_of(std::span(real).subspan(channel * slices, shown));
    const double imaginary_size = size_of(std::span(imaginary).subspan(channel * slices, shown));
    candidates.push_back({channel, n[0] * n[0] + n[1] * n[1] + n[2] * n[2],
                          std::max(real_size, imaginary_size), imaginary_size > real_size});
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
    return std::pair{candidate.momentum_squared, -candidate.size};
  });
  candidates.resize(std::min(candidates.size(), most_channels));
  std::ranges::sort(candidates, {}, &Candidate::channel);

  std::vector<Channel> channels;
  for (const Candidate& candidate : candidates) {
    Channel& channel = channels.emplace_back(describe(candidate.channel));
    channel.index = candidate.channel;
    channel.is_imaginary = candidate.is_imaginary;
    channel.values =
        (channel.is_imaginary ? imaginary_ : real_).resampled(channel.index * slices, shown);
    if (candidate.is_imaginary) channel.label += ", imaginary part";
  }
  return channels;
}

std::optional<Resampled> Correlator::counterpart(const Channel& channel) const {
  const std::size_t shown = channel.values.whole.size();
  if (channel.index >= channel_count() || shown > shape_.back()) return std::nullopt;
  return (channel.is_imaginary ? imaginary_ : real_)
      .resampled(channel.index * shape_.back(), shown);
}

std::optional<Resampled> Correlator::find(const std::optional<SinkAndSource>& gammas,
                                          const LatticeMomentum& momentum) const {
  constexpr Gamma minus_one{.power_of_i = 2};
  for (std::size_t index = 0; index < channel_count(); ++index) {
    const Channel channel = describe(index);
    if (channel.momentum != momentum) continue;
    const auto values = [&] { return real_.resampled(index * shape_.back(), shape_.back()); };
    if (!gammas) return values();
    if (!channel.gammas || channel.gammas->source != gammas->source) continue;
    if (channel.gammas->sink == gammas->sink) return values();
    if (channel.gammas->sink == minus_one * gammas->sink) return derive(negated, values());
  }
  return std::nullopt;
}

void Correlators::add(SamplePlace configuration, const Datasets& results) {
  if (lattice_.empty()) lattice_ = values_of<std::int64_t>(results, "job/steps/lattice");
  for (const std::string& measurement : measurements_in(results)) {
    const MeasuredCorrelators found = correlators_of(results, measurement);
    for (const auto& [name, dataset] : found.datasets) {
      by_path_
          .try_emplace(measurement + "/" + name, found.kind, measurement, name, dataset, results)
          .first->second.add(configuration, dataset);
    }
  }
}

std::vector<const Correlator*> Correlators::of_kind(CorrelatorKind kind) const {
  std::vector<const Correlator*> found;
  for (const auto& [path, correlator] : by_path_) {
    if (correlator.kind() == kind) found.push_back(&correlator);
  }
  return found;
}

const Correlator* Correlators::find(const std::string& measurement, const std::string& name) const {
  const auto found = by_path_.find(measurement + "/" + name);
  return found != by_path_.end() ? &found->second : nullptr;
}

bool Correlators::InNaturalOrder::operator()(const std::string& a, const std::string& b) const {
  return input::in_natural_order(a, b);
}

}  // namespace modqcd::report
