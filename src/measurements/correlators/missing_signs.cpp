#include "measurements/correlators/missing_signs.hpp"

#include "base/errors.hpp"
#include "measurements/correlators/baryon_species.hpp"

namespace modqcd {
namespace {

int time_boundary_of(const Parameter& name, const Parameter& job) {
  const Parameter& quark = job.at("quark").at(name.text());
  const Parameter* target = quark.find("stands_in_for");
  const Parameter& own = target != nullptr ? job.at("quark").at(target->text()) : quark;
  const Parameter* boundary = own.find("boundary");
  return boundary != nullptr && boundary->items(dimensions)[time_direction].real() > 0 ? 1 : -1;
}

/// The current turns the struck quark into the table's `quark`, which goes on to the sink.
MissingSigns signs_of_three_point(const Parameter& table, const Parameter& job) {
  const Parameter& sink = job.at("source").at(table.at("source").text());
  const std::vector<Parameter>& quarks = sink.at("quarks").items();
  const int after = time_boundary_of(table.at("quark"), job);
  if (sink.find("baryon") == nullptr) {
    return {after * time_boundary_of(quarks.at(0), job),
            after * time_boundary_of(quarks.at(1), job)};
  }
  // A baryon's sequential source has the signs of its three quarks before the current.
  const std::size_t struck = sink.at("flavour").choice(read_baryon_species(sink).flavours);
  const int change = after * time_boundary_of(quarks.at(struck), job);
  return {change, change};
}

MissingSigns signs_by_type(const Parameter& table, const Parameter& job) {
  const std::string& type = table.at("type").text();
  if (type == "three_point") return signs_of_three_point(table, job);
  // Its two mesons cross the boundary together, except between their sources.
  if (type == "four_quark") return {.of_separation = meson_boundary_sign(table, job)};
  if (type == "meson" || (type == "feynman_hellmann" && table.find("baryon") == nullptr)) {
    return {.of_time = meson_boundary_sign(table, job)};
  }
  return {};
}

}  // namespace

int meson_boundary_sign(const Parameter& table, const Parameter& job) {
  const std::vector<Parameter>& quarks = table.at("quarks").items(2);
  return time_boundary_of(quarks[0], job) * time_boundary_of(quarks[1], job);
}

MissingSigns MissingSigns::of(const Parameter& measurement, const Parameter& job) {
  try {
    return signs_by_type(measurement, job);
  } catch (const InputError&) {
    return {};  // A user's own kind may have taken the name of a built-in type, with other keys.
  }
}

void MissingSigns::apply(const std::string& folder, Datasets& results) const {
  const auto& positions = values_of<std::int64_t>(results, folder + "/positions");
  const std::size_t sources = positions.size() / dimensions;
  if (!any() || sources == 0) return;
  // A three-point function has one separation, and four quarks have one for each pair of sources.
  std::vector<std::int64_t> separations = values_of<std::int64_t>(results, folder + "/separation");
  if (separations.empty()) separations = values_of<std::int64_t>(results, folder + "/separations");
  if (separations.empty()) separations = {0};

  for (const char* name : {"/correlator", "/two_traces", "/one_trace"}) {
    const auto found = results.find(folder + name);
    if (found == results.end()) continue;
    auto* values = std::get_if<std::vector<std::complex<double>>>(&found->second.values);
    if (values == nullptr || found->second.shape.empty()) continue;
    const std::size_t times = found->second.shape.back();
    for (std::size_t i = 0; i < values->size(); ++i) {
      const std::size_t t0 = positions[i * sources / values->size() * dimensions + time_direction];
      const std::size_t separation = separations[i * separations.size() / values->size()];
      if (t0 + i % times >= times) (*values)[i] *= of_time;
      if (t0 + separation >= times) (*values)[i] *= of_separation;
    }
  }
}

}  // namespace modqcd
