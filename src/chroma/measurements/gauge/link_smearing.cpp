#include "chroma/measurements/gauge/link_smearing.hpp"

#include "chroma/measurements/kinds.hpp"
#include "measurements/gauge/partial_smearing.hpp"

namespace modqcd::chroma {
namespace {

constexpr LinkSmearing::EarlyEnd usual_end{1e-5, 100};

/// The direction may lie beyond the four.
Directions only(const Element& direction) {
  Directions flags{};
  for (int mu = 0; mu < dimensions; ++mu) flags[mu] = mu == direction.integer();
  return flags;
}

Directions all_but(const Element& directions) {
  Directions flags = directions.flags();
  for (bool& flag : flags) flag = !flag;
  return flags;
}

int version_of(const Element& group, int by_default, const Names& supported) {
  const auto version = group.find("version");
  if (!version) return by_default;
  version->require(supported);
  return version->integer();
}

LinkSmearing::EarlyEnd read_end(const Element& group) {
  return {group.at("BlkAccu").real(), group.at("BlkMax").integer(1)};
}

LinkSmearing read_staple_sum(LinkSmearing::Kind kind, const Element& group) {
  return {kind, group.at("link_smear_fact").real(), group.at("link_smear_num").integer(0), false};
}

PartialSmearing read_ape(const Element& group) {
  LinkSmearing smearing = read_staple_sum(LinkSmearing::Kind::ape, group);
  smearing.early_end = version_of(group, 1, {"1", "2"}) == 2 ? read_end(group) : usual_end;
  return {smearing, only(group.at("no_smear_dir"))};
}

PartialSmearing read_stout(const Element& group) {
  return {read_staple_sum(LinkSmearing::Kind::stout, group), version_of(group, 2, {"2", "3"}) == 3
                                                                 ? all_but(group.at("smear_dirs"))
                                                                 : only(group.at("no_smear_dir"))};
}

PartialSmearing read_hyp(const Element& group) {
  group.at("version").require({"2", "3", "4", "5"});
  const int version = group.at("version").integer();
  const LinkSmearing smearing{
      .kind = LinkSmearing::Kind::hyp,
      .steps = version >= 3 ? group.at("num_smear").integer(0) : 1,
      .early_end = version >= 5 ? read_end(group) : usual_end,
      .alphas = {group.at("alpha1").real(), group.at("alpha2").real(), group.at("alpha3").real()}};
  const Directions left_out = version >= 4 ? only(group.at("no_smear_dir")) : Directions{};
  if (left_out[0] || left_out[1] || left_out[2]) {
    group.at("no_smear_dir").refuse("leaves out a direction of space, which HYP does not support");
  }
  return {smearing, left_out};
}

class LinkSmear : public Measurement {
 public:
  explicit LinkSmear(const Setup& setup)
      : Measurement(setup, "linksmear"), gauge_(reads_gauge(setup.id("gauge_id"))) {
    const ObjectName smeared =
        links_after(read_link_smearing(setup.element.at("Param")), gauge_.object.field, deck());
    observables_ = reads<Element>(add_observables(smeared, deck().tasks));
    makes(setup.id("linksmear_id"), comm::FieldKind::gauge, gauge_.object.foreseen_record, smeared);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    write_opening(report, context, gauge_, 1);
    report.open("Link_observables").copy_children(observables_(context));
    deliver(context, header_from("gauge", gauge_.header(context).record_xml));
  }

  GaugeInput gauge_;
  Input<Element> observables_;
};

}  // namespace

PartialSmearing read_link_smearing(const Element& group) {
  constexpr std::array readers{read_ape, read_stout, read_hyp};
  const std::size_t type =
      group.at("LinkSmearingType").choice({"APE_SMEAR", "STOUT_SMEAR", "HYP_SMEAR", "NONE"});
  if (type < readers.size()) return readers.at(type)(group);
  group.pass_over_rest();
  return {};
}

PartialSmearing read_stout_state(const Element& state) {
  const LinkSmearing smearing{LinkSmearing::Kind::stout, state.at("rho").real(),
                              state.at("n_smear").integer(0), false};
  if (version_of(state, 1, {"1", "2"}) == 2)
    return {smearing, all_but(state.at("smear_in_this_dirP"))};
  if (const auto direction = state.find("orthog_dir")) return {smearing, only(*direction)};
  if (const auto directions = state.find("smear_in_this_dirP"))
    directions->refuse("needs <version> 2");
  return {smearing};
}

ObjectName links_after(const PartialSmearing& partial, const ObjectName& links, Deck& deck) {
  return partial.smearing.steps == 0 ? links : add_smeared_links(links, partial, deck.tasks);
}

std::unique_ptr<Task> link_smear(const Setup& setup) {
  return std::make_unique<LinkSmear>(setup);
}

}  // namespace modqcd::chroma
