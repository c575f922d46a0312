#pragma once

#include <string>

namespace modqcd::app {

/// The seconds of the doctor's --time-limit. Refuses a limit in which it could not finish.
double parse_doctor_time_limit(const std::string& text);

}  // namespace modqcd::app
