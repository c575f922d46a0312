#pragma once

#include "fields/field.hpp"

namespace modqcd {

/// Field::exchange_halo for work that stays within a time slice. Collective.
void exchange_spatial_halo(const Field& field);

}  // namespace modqcd
