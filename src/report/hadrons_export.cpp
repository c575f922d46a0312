#include "report/hadrons_export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "fields/algebra/gamma.hpp"
#include "io/hadrons_file.hpp"
#include "io/result_file.hpp"
#include "report/physics/recorded_jobs.hpp"
#include "report/provenance.hpp"
#include "report/results.hpp"

namespace modqcd::report {
namespace {

namespace fs = std::filesystem;
using Complexes = std::vector<std::complex<double>>;
using Mesons = std::vector<io::HadronsMeson>;

struct NamedGamma {
  std::string name;
  Gamma matrix;
};

/// The matrix of Hadrons that is this product, or its negative.
NamedGamma hadrons_gamma(const Gamma& product) {
  std::vector<NamedGamma> all{{"Identity", {}}, {"Gamma5", gamma_5}};
  const std::array<NamedGamma, dimensions> axes{
      {{"X", gamma_x}, {"Y", gamma_y}, {"Z", gamma_z}, {"T", gamma_t}}};
  for (int mu = 0; mu < dimensions; ++mu) {
    const auto& [letter, gamma] = axes[mu];
    all.push_back({"Gamma" + letter, gamma});
    all.push_back({"Gamma" + letter + "Gamma5", gamma * gamma_5});
    for (int nu = mu + 1; nu < dimensions; ++nu) {
      all.push_back({"Sigma" + letter + axes[nu].name, gamma * axes[nu].matrix});
    }
  }
  return *std::ranges::find_if(all, [&](const NamedGamma& named) {
    return named.matrix.flip == product.flip && named.matrix.signs == product.signs;
  });
}

/// A meson measurement on one configuration.
class MesonResults {
 public:
  /// Nothing for any other measurement.
  static std::optional<MesonResults> find(const Datasets& results, const std::string& name) {
    MesonResults meson;
    meson.values_ = values_of<std::complex<double>>(results, name + "/correlator");
    meson.momenta_ = values_of<std::int64_t>(results, name + "/momenta");
    for (const std::string& label : values_of<std::string>(results, name + "/gammas")) {
      const std::optional<Gamma> gamma = parse_gamma(label);
      if (!gamma) return {};
      meson.gammas_.push_back(*gamma);
    }
    if (meson.values_.empty()) return {};
    const std::vector<std::size_t>& shape = results.at(name + "/correlator").shape;
    if (shape.size() != 4 || shape[1] != meson.pairs() || shape[2] != meson.momenta()) return {};
    meson.sources_ = shape[0];
    meson.times_ = shape[3];
    return meson;
  }

  [[nodiscard]] std::size_t momenta() const { return momenta_.size() / 3; }

  [[nodiscard]] bool is_repeated(std::size_t p) const {
    for (std::size_t earlier = 0; earlier < p; ++earlier) {
      if (std::ranges::equal(momentum(earlier), momentum(p))) return true;
    }
    return false;
  }

  /// Empty for the hadron at rest, or else for the first momentum; "_p1,0,0" for the others.
  [[nodiscard]] std::string ending(std::size_t p) const {
    std::size_t plain = 0;
    while (plain < momenta() && std::ranges::count(momentum(plain), 0) < 3) ++plain;
    if (p == (plain < momenta() ? plain : 0)) return {};
    return fmt::format("_p{}", fmt::join(momentum(p), ","));
  }

  [[nodiscard]] Mesons at_momentum(std::size_t p) const {
    Mesons mesons;
    for (std::size_t pair = 0; pair < pairs(); ++pair) mesons.push_back(channel(pair, p));
    if (has_all_pairs_in_order()) {
      // Hadrons lists "all" in the order of the alphabet.
      std::ranges::sort(mesons, {},
                        [](const auto& meson) { return std::pair(meson.sink, meson.source); });
    }
    return mesons;
  }

 private:
  [[nodiscard]] std::size_t pairs() const { return gammas_.size() / 2; }

  [[nodiscard]] std::span<const std::int64_t> momentum(std::size_t p) const {
    return momenta_.subspan(3 * p, 3);
  }

  [[nodiscard]] bool has_all_pairs_in_order() const {
    std::vector<Gamma> all;
    for (int n = 0; n < numbered_gammas * numbered_gammas; ++n) {
      all.insert(all.end(),
                 {numbered_gamma(n / numbered_gammas), numbered_gamma(n % numbered_gammas)});
    }
    return gammas_ == all;
  }

  /// The mean over the sources. Hadrons contracts with the adjoint of the matrix that it names as
  /// the source's, and we with that matrix itself.
  [[nodiscard]] io::HadronsMeson channel(std::size_t pair, std::size_t p) const {
    const Gamma& own_sink = gammas_[2 * pair];
    const Gamma& own_source = gammas_[2 * pair + 1];
    const NamedGamma sink = hadrons_gamma(own_sink);
    const NamedGamma source = hadrons_gamma(own_source);
    const double sign =
        (sink.matrix == own_sink ? 1 : -1) * (adjoint(source.matrix) == own_source ? 1 : -1);
    Complexes mean(times_);
    for (std::size_t row = 0; row < sources_; ++row) {
      const std::size_t start = ((row * pairs() + pair) * momenta() + p) * times_;
      for (std::size_t t = 0; t < times_; ++t) mean[t] += values_[start + t];
    }
    for (std::complex<double>& value : mean) value /= sign * static_cast<double>(sources_);
    return {sink.name, source.name, std::move(mean)};
  }

  std::span<const std::complex<double>> values_;  ///< [source, pair, momentum, time]
  std::span<const std::int64_t> momenta_;
  std::vector<Gamma> gammas_;  ///< the sink and the source of each pair in turn
  std::size_t sources_ = 0;
  std::size_t times_ = 0;
};

/// The folder of an export. It replaces only the files of an earlier export.
class Destination {
 public:
  Destination(fs::path root, const std::vector<io::ResultFile>& files) : root_(std::move(root)) {
    std::set<std::string> chains;
    for (const io::ResultFile& file : files) chains.insert(chain_of(file));
    has_folders_ = chains.size() > 1;
  }

  void write(const std::string& stem, const io::ResultFile& origin, const Provenance& made,
             const Mesons& mesons) {
    const fs::path folder = has_folders_ ? root_ / made.chain : root_;
    const fs::path path = folder / fmt::format("{}.{}.h5", stem, made.trajectory);
    if (const auto [earlier, is_new] = origins_.emplace(path, origin.configuration); !is_new) {
      if (earlier->second == origin.configuration) refuse(path, "two mesons would get this name");
      refuse(path, fmt::format("{} and {} have the same trajectory number; put the result files "
                               "of each chain in a folder of its own",
                               earlier->second, origin.configuration));
    }
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) refuse(folder, error.message());
    if (exists(path) && io::content_of(path) != io::Hdf5Content::other_of_ours) {
      refuse(path, "it exists, and is not from an earlier export");
    }
    io::write_hadrons_file(path, mesons);
  }

  [[nodiscard]] std::size_t count() const { return origins_.size(); }

 private:
  [[noreturn]] static void refuse(const fs::path& path, const std::string& reason) {
    throw InputError(fmt::format("cannot export to '{}': {}", path.string(), reason));
  }

  fs::path root_;
  bool has_folders_;
  std::map<fs::path, std::string> origins_;  ///< the configuration of each file written
};

}  // namespace

void export_for_hadrons(const fs::path& directory, const fs::path& output) {
  const std::vector<io::ResultFile> files = finished_results(directory);
  const ProvenanceReader provenance(files);
  ResultReader reader;
  Destination destination(output, files);
  for (const io::ResultFile& file : files) {
    Datasets results = reader.read(file);
    const Provenance made = provenance.read(file, results);
    RecordedJobs jobs;
    jobs.add(made.jobs);
    jobs.apply_missing_signs(results);
    for (const std::string& name : measurements_with(results, "gammas")) {
      const std::optional<MesonResults> meson = MesonResults::find(results, name);
      for (std::size_t p = 0; meson && p < meson->momenta(); ++p) {
        if (meson->is_repeated(p)) continue;
        destination.write(name + meson->ending(p), file, made, meson->at_momentum(p));
      }
    }
  }
  if (destination.count() == 0) {
    throw InputError(
        fmt::format("'{}' holds no finished configuration with a meson", directory.string()));
  }
  for (const std::string& warning : reader.warnings()) log::warning(warning);
  log::info(fmt::format("exported {} file{} to {}", destination.count(),
                        destination.count() == 1 ? "" : "s", output.string()));
}

}  // namespace modqcd::report
