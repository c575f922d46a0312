#include "run/cost_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string_view>

#include "base/log.hpp"
#include "io/damage.hpp"
#include "io/pending_file.hpp"
#include "io/text_file.hpp"

namespace modqcd {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 2;
constexpr std::size_t largest_mib = 64;

/// In the order of Work::Kind.
constexpr std::array<std::string_view, 8> kind_names{"compute", "file",   "send",  "receive",
                                                     "fetch",   "unpack", "start", "publish"};

void add_entry(const Json& entry, Costs& costs) {
  const auto* kind = std::ranges::find(kind_names, entry.at("work").get<std::string>());
  const Hardware hardware{entry.at("gpu").get<bool>(), entry.at("ranks").get<int>(),
                          entry.at("threads").get<int>()};
  const MeanCost cost{entry.at("samples").get<double>(), entry.at("amount").get<double>(),
                      entry.at("seconds").get<double>()};
  if (kind == kind_names.end() || hardware.ranks < 1 || hardware.threads < 1 || cost.samples < 1 ||
      cost.amount <= 0 || cost.seconds < 0) {
    throw InputError("it has the impossible entry " + entry.dump());
  }
  const Work work{static_cast<Work::Kind>(kind - kind_names.begin()),
                  entry.at("task").get<std::string>()};
  costs.measured[work][hardware] = cost;
}

/// A file without a checksum is one that a user has written.
Costs parse_costs(std::string text, const Coordinate& lattice) {
  if (text.ends_with('\n')) text.pop_back();
  if (io::check_line(text) == io::LineCheck::damaged) throw InputError("it is damaged");
  const Json object = Json::parse(text);
  if (const int version = object.at("version").get<int>();
      version < 1 || version > format_version) {
    throw InputError(fmt::format("it has version {}, and this modqcd reads up to version {}",
                                 version, format_version));
  }
  Costs costs;
  for (const Json& entry : object.at("costs")) add_entry(entry, costs);
  object.at("result_bytes").get_to(costs.result_bytes);
  const auto measured_on = object.at("lattice").get<Coordinate>();
  if (std::ranges::min(measured_on) < 1) throw InputError("its lattice is empty");
  costs.scale_lattice(measured_on, lattice);
  return costs;
}

}  // namespace

std::optional<Costs> read_costs(const std::filesystem::path& file, const Coordinate& lattice) {
  std::error_code absent;
  if (!exists(file, absent)) return {};
  try {
    return parse_costs(io::read_text_file(file, "costs", largest_mib), lattice);
  } catch (const std::exception& error) {
    log::warning(fmt::format("doing without {}: {}", file.string(), error.what()));
    return {};
  }
}

void write_costs(const Costs& costs, const io::ResultDirectory& directory,
                 const Coordinate& lattice) {
  Json entries = Json::array();
  for (const auto& [work, by_hardware] : costs.measured) {
    for (const auto& [hardware, cost] : by_hardware) {
      entries.push_back({{"work", kind_names[static_cast<std::size_t>(work.kind)]},
                         {"task", work.task},
                         {"gpu", hardware.is_gpu},
                         {"ranks", hardware.ranks},
                         {"threads", hardware.threads},
                         {"samples", cost.samples},
                         {"amount", cost.amount},
                         {"seconds", cost.seconds}});
    }
  }
  const Json object{{"version", format_version},
                    {"lattice", lattice},
                    {"costs", entries},
                    {"result_bytes", costs.result_bytes}};
  try {
    io::PendingFile file(directory.costs(), directory.scratch());
    file.append(io::with_checksum(object.dump(-1, ' ', false, Json::error_handler_t::replace)) +
                '\n');
    file.commit();
  } catch (const Error& error) {
    log::warning(std::string("later runs will not know this one's costs: ") + error.what());
  }
}

}  // namespace modqcd
