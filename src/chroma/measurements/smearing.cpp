#include "chroma/measurements/smearing.hpp"

namespace modqcd::chroma {
namespace {

/// From the direction that is left out, which may lie beyond the four.
bool skips_time(const Element& direction) {
  const int left_out = direction.integer();
  if (left_out >= 0 && left_out < time_direction) {
    direction.refuse("leaves out a direction of space, which is not supported");
  }
  return left_out == time_direction;
}

bool flags_skip_time(const Element& directions) {
  const auto [x, y, z, t] = directions.flags();
  if (!(x && y && z)) directions.refuse("leaves out a direction of space, which is not supported");
  return !t;
}

int version_of(const Element& group, int by_default, const Names& supported) {
  const auto version = group.find("version");
  if (!version) return by_default;
  version->require(supported);
  return version->integer();
}

LinkSmearing read_link_smearing(const Element& group) {
  const std::size_t type =
      group.at("LinkSmearingType").choice({"NONE", "APE_SMEAR", "STOUT_SMEAR"});
  if (type == 0) return {.steps = 0};
  const bool is_ape = type == 1;
  const int version = is_ape ? version_of(group, 1, {"1", "2"}) : version_of(group, 2, {"2", "3"});
  LinkSmearing smearing{is_ape ? LinkSmearing::Kind::ape : LinkSmearing::Kind::stout,
                        group.at("link_smear_fact").real(), group.at("link_smear_num").integer(0),
                        version == 3 ? flags_skip_time(group.at("smear_dirs"))
                                     : skips_time(group.at("no_smear_dir"))};
  if (is_ape && version == 1) smearing.early_end = {1e-5, 100};
  if (is_ape && version == 2) {
    smearing.early_end = {group.at("BlkAccu").real(), group.at("BlkMax").integer(1)};
  }
  return smearing;
}

ObjectName links_after(const LinkSmearing& smearing, const ObjectName& links, Deck& deck) {
  return smearing.steps == 0 ? links : add_smeared_links(links, smearing, deck.tasks);
}

void refuse_displacement(const Element& group) {
  if (group.at("version").integer() == 1) {
    if (const auto length = group.find("disp_length")) length->require({"0"});
    group.pass_over({"disp_dir"});
  }
  if (const auto displacement = group.find("Displacement")) {
    displacement->pass_over({"version", "disp_dir"});
    const Element type = displacement->at("DisplacementType");
    const auto length = displacement->find("disp_length");
    const bool stays = type.text() == "SIMPLE_DISPLACEMENT" && length && length->integer() == 0;
    if (!stays) type.require({"NONE"});
  }
}

}  // namespace

std::optional<Smearing> read_smearing(const Element& group, bool is_shell, const ObjectName& links,
                                      Deck& deck) {
  group.at("version").require(is_shell ? Names{"1", "2", "3"} : Names{"1", "2"});
  refuse_displacement(group);
  group.pass_over({"quark_smear_lastP", "quark_smear_firstP"});  // before or after a displacement
  const auto of_links = group.find("LinkSmearing");
  const LinkSmearing link_smearing =
      of_links ? read_link_smearing(*of_links) : LinkSmearing{.steps = 0};
  if (!is_shell) return std::nullopt;

  const Element quark = group.at("SmearingParam");
  if (quark.at("wvf_kind").choice({"NONE", "GAUGE_INV_GAUSSIAN"}) == 0) return std::nullopt;
  require_time(quark.at("no_smear_dir"));
  const Gaussian shape{quark.at("wvf_param").real(), quark.at("wvfIntPar").integer(0)};
  if (shape.steps == 0) return std::nullopt;
  if (const auto problem = too_few_steps(shape)) deck.warn(quark.at("wvfIntPar"), *problem);
  return Smearing(shape, links_after(link_smearing, links, deck));
}

ObjectName stout_state_links(const Element& state, const ObjectName& links, Deck& deck) {
  LinkSmearing smearing{LinkSmearing::Kind::stout, state.at("rho").real(),
                        state.at("n_smear").integer(0), false};
  if (version_of(state, 1, {"1", "2"}) == 2) {
    smearing.is_spatial = flags_skip_time(state.at("smear_in_this_dirP"));
  } else if (const auto direction = state.find("orthog_dir")) {
    smearing.is_spatial = skips_time(*direction);
  } else if (const auto directions = state.find("smear_in_this_dirP")) {
    directions->refuse("needs <version> 2");
  }
  return links_after(smearing, links, deck);
}

}  // namespace modqcd::chroma
