#include "report/findings.hpp"

#include <fmt/format.h>

namespace modqcd::report {
namespace {

std::string as_text(NoPlateau reason) {
  switch (reason) {
    case NoPlateau::too_few_configurations:
      return "too few configurations";
    case NoPlateau::too_few_slices:
      return "no plateau (too few slices)";
    case NoPlateau::too_noisy:
      return "no plateau (too noisy)";
    case NoPlateau::not_flat:
      break;
  }
  return "no plateau (not flat)";
}

}  // namespace

void Findings::add(const Subject& subject, const Resampled& number) {
  add_row(subject,
          suffices_for_errors(number.sampling) ? as_rounded_text(quoted(number))
                                               : as_text(NoPlateau::too_few_configurations),
          "", number.sampling);
}

Curve Findings::fit(const Subject& subject, const Resampled& curve, const Window& window) {
  Curve drawn{subject.channel.empty() ? subject.quantity : subject.channel,
              numbered(curve.estimates())};
  const auto outcome = find_plateau(curve, window);
  if (const auto* plateau = std::get_if<Plateau>(&outcome)) {
    const auto [first, last] = plateau->slices;
    drawn.fit = Fit{first, last, plateau->fit};
    const std::string value = as_rounded_text(plateau->fit);
    const std::string slices = fmt::format("{} to {}", first, last);
    drawn.remark = value + " on slices " + slices;
    add_row(subject, value, slices, curve.sampling);
  } else {
    const NoPlateau reason = std::get<NoPlateau>(outcome);
    if (reason != NoPlateau::too_few_configurations) drawn.remark = as_text(reason);
    add_row(subject, as_text(reason), "", curve.sampling);
  }
  return drawn;
}

void Findings::add_row(const Subject& subject, const std::string& value, const std::string& slices,
                       const Sampling& sampling) {
  rows_.push_back({subject.measurement, subject.quantity, value, slices, subject.channel,
                   std::to_string(sampling.configurations())});
}

void Findings::write(std::size_t configurations, Page& page) const {
  if (rows_.empty()) return;
  page.heading("Results");
  if (configurations < fewest_configurations) {
    page.highlight("Too few configurations for an error.",
                   fmt::format("A fit needs at least {}, and this directory has {}. The plots "
                               "below show what has been measured so far.",
                               fewest_configurations, configurations));
    return;
  }
  Table table{{"measurement", "quantity", "value", "fitted slices", "channel", "configurations"}};
  table.insert(table.end(), rows_.begin(), rows_.end());
  page.table(table, Page::Alignment::left);
  page.paragraph(
      "Values are in lattice units. Errors are statistical only, and are widened if there are few "
      "configurations. Each fit is a constant on the time slices where the curve is flat within "
      "its errors. Its plot shows it as a band; look there before you quote it.");
}

}  // namespace modqcd::report
