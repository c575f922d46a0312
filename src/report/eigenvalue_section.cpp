#include <map>

#include "report/plot.hpp"
#include "report/results.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

/// The Laplacian has a spectrum for each time slice, and a quark only one.
Slices mean_spectrum(const Slices& values, const std::vector<std::size_t>& shape) {
  if (values.empty() || shape.size() != 2) return values;
  Slices mean(shape.back());
  for (std::size_t i = 0; i < values.size(); ++i) {
    mean[i % mean.size()] += values[i] / static_cast<double>(shape.front());
  }
  return mean;
}

class EigenvalueSection : public Section {
 public:
  void add(const std::string& /*configuration*/, const Datasets& results) override {
    for (const auto& entry : results) {
      const std::string& path = entry.first;
      if (!path.ends_with("/eigenvalues")) continue;
      const Slices values = mean_spectrum(values_of<double>(results, path), entry.second.shape);
      if (values.empty()) continue;
      spectra_[{path.substr(0, path.rfind('/')), values.size()}].add_configuration({values});
    }
  }

  void write(Page& page) const override {
    if (spectra_.empty()) return;
    const Formula mean = [](const std::vector<Slices>& means) { return means.front(); };
    std::vector<Figure> figures;
    for (const auto& [key, samples] : spectra_) {
      figures.push_back(draw({key.first + ": " + counted(samples.all().size(), "configuration"),
                              "mode",
                              {{"eigenvalue", jackknife({&samples}, mean)}},
                              /*is_logarithmic=*/true}));
    }
    page.heading("Low modes");
    page.paragraph("The mean of each eigenvalue, with its error.");
    page.figures_side_by_side(figures);
  }

 private:
  std::map<std::pair<std::string, std::size_t>, Samples> spectra_;  ///< by name and count
};

}  // namespace

std::unique_ptr<Section> eigenvalue_section() {
  return std::make_unique<EigenvalueSection>();
}

}  // namespace modqcd::report
