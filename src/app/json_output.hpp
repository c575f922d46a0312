#pragma once

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "base/log.hpp"

namespace modqcd::app {

using Json = nlohmann::ordered_json;

inline void add_json_flag(CLI::App& parser, bool& as_json) {
  parser.add_flag_callback(
      "--json", [&as_json] { as_json = true; }, "Print one JSON object and nothing else");
}

/// Prints the object, even if a file name in it is not valid UTF-8.
inline void print_json(const Json& object) {
  log::info(object.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace modqcd::app
