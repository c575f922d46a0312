#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "comm/records/field_description.hpp"
#include "fields/field.hpp"
#include "measurements/quarks/quark.hpp"
#include "solvers/lanczos.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

/// Throws an InputError if this file, and its folders, could not be written. Collective.
void require_writable(const std::filesystem::path& file, const comm::Communicator& ranks);

/// The eigenvectors of one quark on one configuration, in a file each. Calls are collective.
class LowModeFiles {
 public:
  /// `a` is the quark's operator on these links. All but the directory must outlive it.
  LowModeFiles(const std::filesystem::path& directory, const Quark& quark, const GaugeField& links,
               const TaskContext& context, LinearOperator& a);

  /// Whether load() would find a set in this folder, of vectors with so many complex numbers on a
  /// site. Not collective.
  static bool has_set(const std::filesystem::path& folder, const std::string& quark,
                      int numbers_per_site, const LanczosSettings& settings);

  /// Nothing unless a set is stored that is as large and as accurate as the settings ask. Throws an
  /// InputError if the stored one belongs to another operator, or is in some way better than the
  /// one that would replace it.
  [[nodiscard]] std::optional<Eigenpairs> load(const LanczosSettings& settings) const;

  /// Throws an InputError if store() could not write.
  void check_writable() const;

  void store(const Eigenpairs& pairs, double tolerance) const;

 private:
  [[nodiscard]] std::filesystem::path file(int index) const;
  [[nodiscard]] comm::RecordType record() const;
  [[nodiscard]] Eigenpairs read(int count) const;
  [[nodiscard]] Eigenpairs verified(Eigenpairs stated) const;

  std::filesystem::path folder_;
  const Quark& quark_;
  std::string operator_fingerprint_;  ///< of the quark's action and the links
  const TaskContext& context_;
  LinearOperator& a_;
};

}  // namespace modqcd
