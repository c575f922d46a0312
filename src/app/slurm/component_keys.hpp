#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/slurm/component.hpp"

/// The keys that describe a component. A site profile has the same ones as --partition.
namespace modqcd::app {

std::vector<std::string_view> component_keys();

/// Throws an InputError for an unknown key or a wrong value. `setup`, `option`, `srun-option` and
/// `environment` add to what the component has, and any other key replaces it.
void set_key(Component& component, const std::string& key, const std::string& value);

/// Reads the words after --partition: NAME NODES [KEY=VALUE]... It starts from `nodes`, which is
/// the site profile's entry of that name. Without a profile, `nodes` has only the name.
Component parse_component(const std::vector<std::string>& words, Component nodes);

}  // namespace modqcd::app
