#include <array>

#include "report/physics/correlators.hpp"
#include "report/physics/effective_mass.hpp"
#include "report/physics/recorded_jobs.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

/// How the effective masses of one kind of correlator are found and shown.
struct Spectrum {
  CorrelatorKind kind;
  const char* heading;
  const char* explanation;
  Slices (*formula)(const Slices&);
  int margin;  ///< between the last slice that a fit may use and T/2
  bool is_one_hadron;
};

constexpr std::array spectra{
    Spectrum{CorrelatorKind::meson, "Effective masses of mesons",
             "The effective mass is that of a single state with the same C(t) / C(t + 1), after "
             "the two directions of time are averaged. Each channel is named by its matrices at "
             "the sink and at the source, and by its momentum.",
             meson_mass, 1, true},
    Spectrum{CorrelatorKind::conserved_vector, "Effective masses from the conserved current",
             "These are vector mesons that have the conserved current at the sink.", meson_mass, 1,
             true},
    Spectrum{CorrelatorKind::baryon, "Effective masses of baryons",
             "The effective mass is ln[C(t) / C(t + 1)], for each parity.", baryon_mass, 2, true},
    Spectrum{CorrelatorKind::two_pion, "Effective energies of two pions",
             "These come from C(t) − C(t + 1), which is free of the thermal constant. Pairs share "
             "their sources, so errors from a single configuration are too small.",
             two_pion_energy, 2, false},
    Spectrum{CorrelatorKind::two_baryon, "Effective energies of two nucleons or other baryons",
             "The effective energy is ln[C(t) / C(t + 1)], for each spin and relative momentum. "
             "The levels lie so close together that a flat curve may still be a mixture of them.",
             baryon_mass, 2, false}};

Figure draw_masses(const Correlator& correlator, const Spectrum& spectrum, const RecordedJobs& jobs,
                   Findings& findings) {
  const bool may_be_at_rest =
      spectrum.is_one_hadron && jobs.is_periodic_in_space(correlator.measurement());
  Plot plot = correlator.plot(spectrum.is_one_hadron ? "effective mass" : "effective energy");
  for (const Channel& channel : correlator.leading_channels()) {
    const bool is_mass = may_be_at_rest && channel.momentum == LatticeMomentum{};
    plot.curves.push_back(findings.fit(
        {correlator.title(), is_mass ? "mass" : "energy", channel.label},
        derive(spectrum.formula, channel.values), {{1, correlator.times() / 2 - spectrum.margin}}));
  }
  return draw(plot);
}

}  // namespace

void write_masses(const Correlators& correlators, const RecordedJobs& jobs, Draft& draft) {
  for (const Spectrum& spectrum : spectra) {
    std::vector<Figure> figures;
    for (const Correlator* correlator : correlators.of_kind(spectrum.kind)) {
      figures.push_back(draw_masses(*correlator, spectrum, jobs, draft.findings));
    }
    draft.page.section(spectrum.heading, spectrum.explanation, figures);
  }
}

}  // namespace modqcd::report
