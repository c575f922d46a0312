#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/parameter.hpp"
#include "report/physics/correlators.hpp"

namespace modqcd::report {

/// What a two-point function with a point or smeared sink is made of.
struct Hadron {
  std::string baryon;  ///< empty for a meson
  // One of each for each quark.
  std::vector<std::string> quarks;
  std::vector<std::string> sources;
  std::vector<std::string> sink_smearings;

  bool operator==(const Hadron&) const = default;
};

/// The hadrons on the two sides of an operator.
struct Transition {
  Hadron before;
  Hadron after;
  std::optional<SinkAndSource> gammas{};  ///< of mesons, unless each channel has its own
  int boundary_sign = 1;                  ///< in time, of the mesons at a four-quark operator
};

/// The jobs whose texts the result files hold. They tell which measurements belong together. If a
/// text is missing or cannot be read, the calls about its measurements return nothing.
class RecordedJobs {
 public:
  /// Adds the jobs of one file's Provenance.
  void add(const std::vector<Parameter>& jobs);

  /// Gives one file's correlators the boundary signs that they are stored without, so that their
  /// sources can be averaged.
  void apply_missing_signs(Datasets& results) const;

  /// The hadrons of a three-point function, of a Feynman-Hellmann correlator, or of a four-quark
  /// operator between walls at rest.
  [[nodiscard]] std::optional<Transition> transition_of(const std::string& measurement) const;

  /// The measurements that have the two-point function of this hadron.
  [[nodiscard]] std::vector<std::string> two_point_functions_of(const Hadron& hadron) const;

  /// If the measurement has a current on a nucleon's u quark, the same one on its d quark.
  [[nodiscard]] std::optional<std::string> down_partner_of(const std::string& measurement) const;

  /// The twist of the first of the measurement's quarks that has one.
  [[nodiscard]] std::vector<double> twist_of(const std::string& measurement) const;

  /// False if one of the measurement's quarks is twisted, or antiperiodic in space.
  [[nodiscard]] bool is_periodic_in_space(const std::string& measurement) const;

 private:
  /// The measurement's table, and the job in which it stands.
  struct Measurement {
    const Parameter* table;
    const Parameter* job;
  };

  /// The tables of its quarks. A stand-in has the boundary and the twist of the longer quark, so
  /// that one takes its place.
  [[nodiscard]] std::vector<const Parameter*> quarks_of(const std::string& measurement) const;

  std::set<std::string> seen_;  ///< each job as it was written
  std::list<Parameter> jobs_;
  std::map<std::string, Measurement> measurements_;
};

}  // namespace modqcd::report
