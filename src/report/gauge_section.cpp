#include <cmath>

#include "report/plot.hpp"
#include "report/results.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

class GaugeSection : public Section {
 public:
  void add(const std::string& configuration, const Datasets& results) override {
    for (const double plaquette : values_of<double>(results, "gauge/plaquette")) {
      configurations_.push_back(configuration);
      plaquettes_.push_back({plaquette, std::nan("")});
    }
  }

  void write(Page& page) const override {
    if (plaquettes_.empty()) return;
    page.heading("Gauge fields");
    page.figures_side_by_side({draw({.title = "Plaquette",
                                     .x_label = "configuration",
                                     .curves = {{"plaquette", plaquettes_}},
                                     .names = configurations_})});
  }

 private:
  std::vector<std::string> configurations_;
  std::vector<Estimate> plaquettes_;
};

}  // namespace

std::unique_ptr<Section> gauge_section() {
  return std::make_unique<GaugeSection>();
}

}  // namespace modqcd::report
