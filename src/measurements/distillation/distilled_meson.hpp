#pragma once

#include <memory>

#include "measurements/distillation/distillation_source.hpp"

namespace modqcd {

/// The task of a "meson" table whose source is a DistillationSource.
std::unique_ptr<Task> make_distilled_meson(const Parameter& table, TaskSetup& setup);

}  // namespace modqcd
