#pragma once

#include <memory>
#include <string>

#include "base/dataset.hpp"
#include "report/page.hpp"

namespace modqcd::report {

/// A part of the report that sums up the result files. A campaign's results need not fit in memory,
/// so it sees each configuration once, in order, and keeps what it will show.
class Section {
 public:
  virtual ~Section() = default;

  virtual void add(const std::string& configuration, const Datasets& results) = 0;

  /// Writes nothing if the results had nothing for it.
  virtual void write(Page& page) const = 0;
};

// report.cpp lists these in the order of the page.
std::unique_ptr<Section> correlator_section();
std::unique_ptr<Section> residual_mass_section();
std::unique_ptr<Section> axial_renormalisation_section();
std::unique_ptr<Section> vector_renormalisation_section();
std::unique_ptr<Section> decay_constant_section();
std::unique_ptr<Section> eigenvalue_section();
std::unique_ptr<Section> solver_section();
std::unique_ptr<Section> gauge_section();
std::unique_ptr<Section> flow_section();

}  // namespace modqcd::report
