// File 0 is removed first and written last, so a set that has it is whole.
#include "measurements/quarks/low_mode_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>

#include "fields/five_dim/fermion_records.hpp"
#include "io/fields/field_file.hpp"
#include "io/fingerprint.hpp"
#include "io/input_file.hpp"
#include "io/pending_file.hpp"
#include "io/text.hpp"
#include "measurements/quarks/vector_records.hpp"

namespace modqcd {
namespace {

constexpr int low_mode_version = 2;

/// The same vector gives the same Rayleigh quotient on any layout, up to double-precision rounding.
constexpr double eigenvalue_agreement = 1e-8;

/// What each file says of its vector, and of the set.
struct Label {
  double eigenvalue = 0;
  int count = 0;
  double tolerance = 0;
  // Version 1 lacks these.
  double residual = 0;
  std::string operator_fingerprint{};

  static Label read(const std::filesystem::path& file, const io::FieldHeader& header) {
    const auto number = [&]<class T>(std::string_view tag, T& target) {
      const auto value = io::parse<T>(io::xml_value(header.metadata.record_xml, tag).value_or(""));
      if (!value) io::refuse(file, fmt::format("it is not a low mode: it states no {}", tag));
      target = *value;
    };
    int version = 0;
    number("version", version);
    if (version > low_mode_version) {
      io::refuse(file, fmt::format("its low mode has format version {}, and this modqcd reads up "
                                   "to version {}",
                                   version, low_mode_version));
    }
    Label label;
    number("eigenvalue", label.eigenvalue);
    number("count", label.count);
    number("tolerance", label.tolerance);
    if (version == 1) return label;
    number("residual", label.residual);
    label.operator_fingerprint = io::xml_value(header.metadata.record_xml, "operator").value_or("");
    return label;
  }

  [[nodiscard]] bool suffices_for(const LanczosSettings& settings) const {
    return count >= settings.count && tolerance <= settings.tolerance;
  }

  /// `action` describes the quark for people who find the files.
  [[nodiscard]] std::string xml(const std::string& action) const {
    return fmt::format(
        "{}<low_mode><version>{}</version><eigenvalue>{}</eigenvalue><count>{}</count>"
        "<tolerance>{}</tolerance><residual>{}</residual><operator>{}</operator>"
        "<quark>{}</quark></low_mode>",
        io::xml_declaration, low_mode_version, eigenvalue, count, tolerance, residual,
        operator_fingerprint, io::xml_escaped(action));
  }
};

std::string file_name(const std::string& quark, int index) {
  return fmt::format("{}.{}.h5", quark, index);
}

}  // namespace

void require_writable(const std::filesystem::path& file, const comm::Communicator& ranks) {
  ranks.agree([&] {
    if (!ranks.is_leader()) return;
    if (const auto obstacle = io::why_not_writable(file, /*may_add_folders=*/true)) {
      throw InputError(fmt::format("cannot write '{}': {}", file.string(), *obstacle));
    }
  });
}

LowModeFiles::LowModeFiles(const std::filesystem::path& directory, const Quark& quark,
                           const GaugeField& links, const TaskContext& context, LinearOperator& a)
    : folder_(directory / context.configuration().name),
      quark_(quark),
      operator_fingerprint_(
          io::fingerprint(fmt::format("{}\nlinks = {}", quark.identity,
                                      io::links_checksum(to_records(links), links.lattice())))),
      context_(context),
      a_(a) {}

bool LowModeFiles::has_set(const std::filesystem::path& folder, const std::string& quark,
                           int numbers_per_site, const LanczosSettings& settings) {
  const std::filesystem::path first = folder / file_name(quark, 0);
  const comm::RecordType type = vector_record(1, numbers_per_site, comm::Element::float64);
  try {
    return Label::read(first, io::probe_field_file(first, {type})).suffices_for(settings);
  } catch (const InputError&) {
    return false;  // if it is damaged, load() will say so
  }
}

std::optional<Eigenpairs> LowModeFiles::load(const LanczosSettings& settings) const {
  const comm::Communicator& ranks = context_.lattice().communicator;
  if (!ranks.any(ranks.is_leader() && io::is_there(file(0)))) return std::nullopt;
  const Label set = Label::read(file(0), io::probe_field_file(file(0), {record()}, ranks));
  const bool suffices = set.suffices_for(settings);
  // A set that is to be replaced is checked too, lest it be another job's.
  Eigenpairs pairs = read(suffices ? settings.count : 1);
  if (suffices) return pairs;
  if (set.count > settings.count || set.tolerance < settings.tolerance) {
    io::refuse(file(0), fmt::format("its set has {} modes at the tolerance {}, and replacing it by "
                                    "{} modes at the tolerance {} would lose some of that; ask for "
                                    "count = {} and tolerance = {}, or name another directory",
                                    set.count, set.tolerance, settings.count, settings.tolerance,
                                    std::max(set.count, settings.count),
                                    std::min(set.tolerance, settings.tolerance)));
  }
  return std::nullopt;
}

Eigenpairs LowModeFiles::read(int count) const {
  const Lattice& lattice = context_.lattice();
  Eigenpairs pairs;
  pairs.vectors = single_columns(a_.space(), count, SolverPrecision::single);
  bool names_this_operator = true;
  for (int i = 0; i < count; ++i) {
    context_.stop_if_asked();
    const io::StoredField field = io::read_field_file(file(i), lattice, {record()});
    const Label label = Label::read(file(i), field.header);
    pairs.values.push_back(label.eigenvalue);
    pairs.residuals.push_back(label.residual);
    if (label.operator_fingerprint != operator_fingerprint_) names_this_operator = false;
    copy_from_records({&pairs.vectors[i], 1}, field.records);
  }
  if (names_this_operator) return pairs;
  return verified(std::move(pairs));
}

/// The operator may still be the same up to rounding, as with links that other hardware has
/// smeared. On CPUs this takes longer than reading the files.
Eigenpairs LowModeFiles::verified(Eigenpairs stated) const {
  Eigenpairs pairs = measure_eigenpairs(a_, std::move(stated.vectors));
  for (int i = 0; i < std::ssize(stated.values); ++i) {
    const double value = stated.values[i];
    if (std::abs(pairs.values[i] - value) <= eigenvalue_agreement * value) continue;
    io::refuse(file(i), fmt::format("it is a low mode of another action or gauge field: it states "
                                    "the eigenvalue {:.10g}, but has {:.10g} here; name another "
                                    "directory, or remove the set",
                                    value, pairs.values[i]));
  }
  pairs.values = stated.values;  // so that the modes have the same bits whichever group loads them
  return pairs;
}

void LowModeFiles::check_writable() const {
  require_writable(file(0), context_.lattice().communicator);
}

// A request to stop is not heeded, since the set may have taken hours to compute.
void LowModeFiles::store(const Eigenpairs& pairs, double tolerance) const {
  const Lattice& lattice = context_.lattice();
  if (lattice.communicator.is_leader()) {
    std::error_code reported_by_the_write;
    create_directories(folder_, reported_by_the_write);
    remove(file(0), reported_by_the_write);
  }
  const auto count = static_cast<int>(pairs.vectors.size());
  io::WriteOptions options = vector_file_options(a_.space());
  for (int i = count - 1; i >= 0; --i) {
    const Label label{pairs.values[i], count, tolerance, pairs.residuals[i], operator_fingerprint_};
    options.metadata = {fmt::format("{}<low_modes/>", io::xml_declaration),
                        label.xml(quark_.identity)};
    io::write_field_file(file(i), lattice, to_records({&pairs.vectors[i], 1}), options);
  }
}

std::filesystem::path LowModeFiles::file(int index) const {
  return folder_ / file_name(quark_.name, index);
}

comm::RecordType LowModeFiles::record() const {
  return file_record(a_.space());
}

}  // namespace modqcd
