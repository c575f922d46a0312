#include "run/timeline.hpp"
#include "io/damage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>

namespace modqcd {
namespace {

/// File names need not be UTF-8.
std::string one_line(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace

Timeline::Timeline(const io::ResultDirectory& directory, const Layout& layout)
    : file_(io::next_numbered_file(directory.timelines(), ".jsonl")) {
  nlohmann::ordered_json groups;
  for (int group = 0; group < layout.groups.count(); ++group) {
    std::vector<std::string> roles;
    for (const Role role : all_roles) {
      if (layout.roles[group][role]) roles.emplace_back(name_of(role));
    }
    groups.push_back({{"name", layout.groups[group].name},
                      {"roles", roles},
                      {"ranks", layout.groups[group].size()}});
  }
  file_ << io::with_checksum(one_line({{"version", io::timeline_version},
                                       {"started", std::time(nullptr)},
                                       {"groups", groups}}))
        << std::endl;
}

void Timeline::add(int group, std::string_view activity, double seconds, const std::string& what) {
  const std::lock_guard lock(mutex_);
  file_ << io::with_checksum(fmt::format(
               R"({{"group":{},"activity":"{}","start":{:.6f},"seconds":{:.6f},"what":{}}})", group,
               activity, std::max(0.0, since_start_.seconds() - seconds), seconds, one_line(what)))
        << std::endl;
}

}  // namespace modqcd
