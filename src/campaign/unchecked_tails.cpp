#include "campaign/unchecked_tails.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <type_traits>

namespace modqcd {
namespace {

/// At the usual tolerance, errors show once a correlator has fallen by about 1e-13.
constexpr double largest_safe_fall = 1e-10;

std::set<std::string> unchecked_quarks(const Datasets& results) {
  const auto& quarks = values_of<std::string>(results, "solves/quark");
  const auto& residuals = values_of<double>(results, "solves/slice_residual");
  std::set<std::string> unchecked;
  for (std::size_t row = 0; row < quarks.size(); ++row) {
    if (row >= residuals.size() || residuals[row] < 0) unchecked.insert(quarks[row]);
  }
  return unchecked;
}

/// These fall about as fast as the square of a propagator, unlike a baryon's or a loop.
bool is_meson_of(const std::set<std::string>& quarks, const std::string& path,
                 const Dataset& dataset) {
  const auto attribute = dataset.attributes.find("quarks");
  if (attribute == dataset.attributes.end()) return false;
  if (!dataset.attributes.contains("sink") && !path.ends_with("/pp")) return false;
  const auto* both = std::get_if<std::string>(&attribute->second);
  return both != nullptr && std::ranges::any_of(quarks, [&](const std::string& quark) {
           return both->starts_with(quark + "/") || both->ends_with("/" + quark);
         });
}

bool falls_too_far(const Dataset& correlator) {
  if (correlator.shape.empty() || correlator.shape.back() == 0) return false;
  std::vector<double> largest(correlator.shape.back());  // by time slice
  const auto take_in = [&]<class T>(const std::vector<T>& values) {
    if constexpr (!std::is_same_v<T, std::string>) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        double& on_slice = largest[i % largest.size()];
        on_slice = std::max<double>(on_slice, std::abs(values[i]));
      }
    }
  };
  std::visit(take_in, correlator.values);
  return std::ranges::min(largest) < largest_safe_fall * std::ranges::max(largest);
}

}  // namespace

bool has_unchecked_solves(const Datasets& results) {
  return !unchecked_quarks(results).empty();
}

void UncheckedTails::add(const Datasets& results, const std::filesystem::path& holder) {
  if (holder == latest_holder_) return;
  const std::set<std::string> quarks = unchecked_quarks(results);
  for (const auto& [path, dataset] : results) {
    if (!is_meson_of(quarks, path, dataset) || !falls_too_far(dataset)) continue;
    if (holders_++ == 0) first_ = fmt::format("/{} in {}", path, holder.string());
    latest_holder_ = holder;
    return;
  }
}

std::optional<std::string> UncheckedTails::warning() const {
  if (holders_ == 0) return {};
  const std::string others =
      holders_ > 1 ? fmt::format(" (the first of {} such files or folders)", holders_) : "";
  return fmt::format(
      "{}{} falls below {} of its largest value, and an earlier modqcd solved its quarks without "
      "checking each time slice, so its smallest values may be wrong by a large factor. Resuming "
      "does not mend that; run the job again in a new output.directory",
      first_, others, largest_safe_fall);
}

}  // namespace modqcd
