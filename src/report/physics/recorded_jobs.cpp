#include "report/physics/recorded_jobs.hpp"

#include "base/errors.hpp"
#include "input/job_keys.hpp"
#include "input/shorthands.hpp"
#include "measurements/correlators/baryon_species.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/missing_signs.hpp"

namespace modqcd::report {
namespace {

std::optional<Parameter> written_in_full(const Parameter& job) {
  try {
    std::vector<std::string> notes;
    return input::written_out(job, notes);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string text_at(const Parameter& table, std::string_view key) {
  const Parameter* value = table.find(key);
  return value != nullptr && value->is_text() ? value->text() : "";
}

/// A key that has one value for all quarks, or a list of one for each.
std::vector<std::string> for_each_quark(const Parameter& table, std::string_view key) {
  std::vector<std::string> values(table.at("quarks").items().size());
  const Parameter* given = table.find(key);
  for (std::size_t i = 0; given != nullptr && i < values.size(); ++i) {
    const Parameter& value = given->is_list() ? given->items(values.size())[i] : *given;
    values[i] = value.is_text() ? value.text() : value.canonical();
  }
  return values;
}

Hadron hadron_in(const Parameter& table) {
  return {text_at(table, "baryon"), for_each_quark(table, "quarks"),
          for_each_quark(table, "source"), for_each_quark(table, "sink_smear")};
}

/// A current that changes one quark of a baryon leaves a state that no table describes.
std::optional<Transition> three_point_transition(const Parameter& table, const Parameter& job) {
  const Parameter& sequential = job.at("source").at(table.at("source").text());
  Transition transition{hadron_in(sequential), hadron_in(sequential)};
  const std::string& quark = table.at("quark").text();
  if (transition.before.baryon.empty()) {
    transition.after.quarks.front() = quark;
    const auto& names = sequential.at_or("gammas", {"g5", "g5"}).items(2);
    transition.gammas = {read_gamma(names[0]), read_gamma(names[1])};
    return transition;
  }
  const std::size_t line =
      sequential.at("flavour").choice(read_baryon_species(sequential).flavours);
  if (quark != transition.before.quarks.at(line)) return std::nullopt;
  return transition;
}

std::optional<Transition> mixing_transition(const Parameter& table, const Parameter& job) {
  const Hadron both = hadron_in(table);  // whose two sources are those of the two sides
  std::vector<Hadron> sides;
  for (const std::string& name : both.sources) {
    const Parameter& source = job.at("source").at(name);
    const bool is_at_rest = source.at_or("momentum", {0, 0, 0}).canonical() == "[0, 0, 0]";
    if (!text_at(source, "type").ends_with("wall") || !is_at_rest) return std::nullopt;
    sides.emplace_back(both).sources = {name, name};
  }
  return Transition{sides.at(0), sides.at(1), SinkAndSource{gamma_t * gamma_5, gamma_5},
                    meson_boundary_sign(table, job)};
}

/// A three-point function or a Feynman-Hellmann correlator of the nucleon.
struct NucleonCurrent {
  std::string flavour;
  std::string other_keys;  ///< all else that the job says of it
};

std::optional<NucleonCurrent> nucleon_current(const Parameter& table, const Parameter& job) {
  const bool is_three_point = text_at(table, "type") == "three_point";
  const Parameter& hadron = is_three_point ? job.at("source").at(table.at("source").text()) : table;
  if (text_at(hadron, "baryon") != "nucleon") return std::nullopt;
  return NucleonCurrent{
      text_at(hadron, "flavour"),
      hadron.canonical({"flavour"}) + table.canonical({"flavour", "source", "quark"})};
}

}  // namespace

void RecordedJobs::add(const std::vector<Parameter>& jobs) {
  for (const Parameter& written : jobs) {
    if (!seen_.insert(written.as_written()).second) continue;
    std::optional<Parameter> root = written_in_full(written);
    if (!root) continue;
    const Parameter& job = jobs_.emplace_back(std::move(*root));
    for (const Parameter& table : input::named_tables(job, "measure")) {
      measurements_.try_emplace(table.key(), Measurement{&table, &job});
    }
  }
}

void RecordedJobs::apply_missing_signs(Datasets& results) const {
  for (const auto& [name, measurement] : measurements_) {
    MissingSigns::of(*measurement.table, *measurement.job).apply(name, results);
  }
}

std::optional<Transition> RecordedJobs::transition_of(const std::string& measurement) const {
  const auto found = measurements_.find(measurement);
  if (found == measurements_.end()) return std::nullopt;
  const Parameter& table = *found->second.table;
  const std::string type = text_at(table, "type");
  if (type == "three_point") return three_point_transition(table, *found->second.job);
  if (type == "four_quark") return mixing_transition(table, *found->second.job);
  if (type == "feynman_hellmann") return Transition{hadron_in(table), hadron_in(table)};
  return std::nullopt;
}

std::vector<std::string> RecordedJobs::two_point_functions_of(const Hadron& hadron) const {
  std::vector<std::string> names;
  for (const auto& [name, measurement] : measurements_) {
    const Parameter& table = *measurement.table;
    const std::string type = text_at(table, "type");
    // "1+z" has the mean of the unpolarised baryon, and "z" the mean zero.
    const std::string polarisation = text_at(table, "polarisation");
    if ((type == "meson" || type == "baryon") && text_at(table, "sink") != "wall" &&
        (polarisation.empty() || polarisation.starts_with('1')) && hadron_in(table) == hadron) {
      names.push_back(name);
    }
  }
  return names;
}

std::optional<std::string> RecordedJobs::down_partner_of(const std::string& measurement) const {
  const auto found = measurements_.find(measurement);
  if (found == measurements_.end()) return std::nullopt;
  const auto up = nucleon_current(*found->second.table, *found->second.job);
  if (!up || up->flavour != "u") return std::nullopt;
  for (const auto& [name, other] : measurements_) {
    const auto down = nucleon_current(*other.table, *other.job);
    if (down && down->flavour == "d" && down->other_keys == up->other_keys && transition_of(name)) {
      return name;
    }
  }
  return std::nullopt;
}

std::vector<double> RecordedJobs::twist_of(const std::string& measurement) const {
  for (const Parameter* quark : quarks_of(measurement)) {
    if (quark->find("twist") == nullptr) continue;
    std::vector<double> twist;
    for (const Parameter& angle : quark->at("twist").items()) twist.push_back(angle.real());
    return twist;
  }
  return {};
}

bool RecordedJobs::is_periodic_in_space(const std::string& measurement) const {
  for (const Parameter* quark : quarks_of(measurement)) {
    const Parameter* boundary = quark->find("boundary");
    for (int mu = 0; boundary != nullptr && mu < time_direction; ++mu) {
      if (boundary->items(dimensions)[mu].real() < 0) return false;
    }
  }
  return twist_of(measurement).empty();
}

std::vector<const Parameter*> RecordedJobs::quarks_of(const std::string& measurement) const {
  const auto found = measurements_.find(measurement);
  if (found == measurements_.end()) return {};
  const Parameter& table = *found->second.table;
  const Parameter* all = found->second.job->find("quark");
  const Parameter* list = table.find("quarks");
  const std::vector<std::string> names = list != nullptr && list->is_list()
                                             ? for_each_quark(table, "quarks")
                                             : std::vector{text_at(table, "quark")};
  std::vector<const Parameter*> quarks;
  for (const std::string& name : names) {
    const Parameter* quark = all != nullptr ? all->find(name) : nullptr;
    if (quark == nullptr) continue;
    const Parameter* target = all->find(text_at(*quark, "stands_in_for"));
    quarks.push_back(target != nullptr ? target : quark);
  }
  return quarks;
}

}  // namespace modqcd::report
