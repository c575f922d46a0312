#pragma once

#include <optional>
#include <span>

/// The scales that the Wilson flow sets, from the energy E at the times 0, step, 2 step, ...
/// Each is absent if the flow does not get that far.
namespace modqcd {

/// Where t²E first reaches 0.3.
std::optional<double> flow_scale_t0(std::span<const double> energies, double step);

/// The root of the time at which t d(t²E)/dt first reaches 0.3.
std::optional<double> flow_scale_w0(std::span<const double> energies, double step);

}  // namespace modqcd
