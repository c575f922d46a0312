#include "chroma/measurements/quarks/shaping.hpp"

#include <algorithm>
#include <utility>

#include "chroma/measurements/gauge/link_smearing.hpp"
#include "fields/field_records.hpp"
#include "kernels/contractions/slice_sums.hpp"

namespace modqcd::chroma {
namespace {

/// Chroma's wall sink has the sum over a slice on each of the slice's sites.
PropagatorField spread_sums(const PropagatorField& propagator) {
  const SiteRecords sums = to_records(wall_sink(propagator, {}, {}));
  const Box box = propagator.lattice().local_box();
  const std::size_t size = sums.record_bytes();
  SiteRecords records(box, size);
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    const int t = box.origin[time_direction] + canonical_coordinate(site, box.extents).back();
    std::ranges::copy(sums.bytes().subspan(t * size, size), &records.bytes()[site * size]);
  }
  PropagatorField result(propagator.lattice());
  copy_from_records(result, records);
  return result;
}

std::optional<Gaussian> read_gaussian(const Element& group, Deck& deck) {
  if (group.at("wvf_kind").choice({"NONE", "GAUGE_INV_GAUSSIAN"}) == 0) {
    group.pass_over_rest();
    return std::nullopt;
  }
  require_time(group.at("no_smear_dir"));
  const Gaussian shape{group.at("wvf_param").real(), group.at("wvfIntPar").integer(0)};
  if (shape.steps == 0) return std::nullopt;
  if (const auto problem = too_few_steps(shape)) deck.warn(group.at("wvfIntPar"), *problem);
  return shape;
}

/// Only version 3 of a shell reads the order of its smearing and its displacement.
bool is_usual_order(const Element& end, const char* tag) {
  return end.at("version").integer() < 3 || end.at(tag).boolean();
}

}  // namespace

Shaping Shaping::of_source(const Element& source, const ObjectName& links, Deck& deck) {
  Shaping shaping;
  shaping.links_ = links;
  deck.attempt([&] {
    const std::size_t type = source.at("SourceType").choice({"POINT_SOURCE", "SHELL_SOURCE"});
    shaping.read(source, type == 1, -1, deck);
    shaping.smears_first_ = !is_usual_order(source, "quark_smear_lastP");
  });
  return shaping;
}

Shaping Shaping::of_sink(const Element& sink, const ObjectName& links, Deck& deck) {
  Shaping shaping;
  shaping.links_ = links;
  deck.attempt([&] { require_time(sink.at("j_decay")); });
  deck.attempt([&] {
    const Shape shape = sink_shape(sink);
    shaping.is_wall_ = shape == Shape::wall;
    if (shaping.is_wall_) return sink.at("version").require({"1"});
    shaping.read(sink, shape == Shape::shell, +1, deck);
    shaping.smears_first_ = is_usual_order(sink, "quark_smear_firstP");
  });
  return shaping;
}

void Shaping::read(const Element& end, bool is_shell, int sign, Deck& deck) {
  end.at("version").require(is_shell ? Names{"1", "2", "3"} : Names{"1", "2"});
  std::optional<Gaussian> gaussian;
  PartialSmearing of_links;
  deck.attempt([&] {
    if (is_shell) gaussian = read_gaussian(end.at("SmearingParam"), deck);
  });
  deck.attempt([&] { displacement_ = Displacement::read(end, sign, deck); });
  deck.attempt([&] {
    if (const auto group = end.find("LinkSmearing")) of_links = read_link_smearing(*group);
  });
  if (gaussian || displacement_) links_ = links_after(of_links, links_, deck);
  if (gaussian) smearing_.emplace(*gaussian, links_);
}

int Shaping::working_components() const {
  const int propagators = displacement_ ? 1 + Displacement::working_fields : 0;
  return 3 * FermionField::site_components + propagators * PropagatorField::site_components;
}

PropagatorField Shaping::applied_to(const PropagatorField& quark, const GaugeField& links,
                                    std::optional<int> only_slice) const {
  if (is_wall_) return spread_sums(quark);
  return changes_quark() ? applied_to(columns_of(quark), links, only_slice) : quark;
}

PropagatorField Shaping::applied_to(ColumnFunction quark, const GaugeField& links,
                                    std::optional<int> only_slice) const {
  const bool smears_last = smearing_ && displacement_ && !smears_first_;
  if (smearing_ && !smears_last) quark = smearing_->after(std::move(quark), links, only_slice);
  PropagatorField result = from_columns(links.lattice(), quark);
  if (displacement_) result = (*displacement_)(result, links);
  return smears_last ? smearing_->applied_to(result, links) : result;
}

}  // namespace modqcd::chroma
