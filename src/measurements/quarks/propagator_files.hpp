#pragma once

#include <memory>
#include <string>

#include "io/fields/field_file.hpp"
#include "measurements/quarks/quark.hpp"
#include "measurements/sources/source.hpp"

/// Propagators on disk: what storing and loading them share.
namespace modqcd {

/// Text in which {configuration}, {quark}, {source}, {index} and {position} stand for those of one
/// propagator.
class PropagatorPattern {
 public:
  PropagatorPattern(std::string text, std::string quark, std::string source_name,
                    const SourceTask& source);

  /// Refuses `blamed` for any other word in braces.
  void check_words(const Parameter& blamed) const;

  /// Refuses `blamed` unless each propagator of the job gets a text of its own.
  void check_distinct(const Parameter& blamed, const Ensemble& ensemble) const;

  [[nodiscard]] std::string operator()(const Configuration& configuration, int index) const;

  /// The part of a step's Task::identity that comes from the pattern.
  [[nodiscard]] std::string identity(int index) const;

 private:
  std::string text_;
  std::string quark_;
  std::string source_name_;
  const SourceTask& source_;
};

/// The XML element in which a stored propagator names its source.
class SourceLabel {
 public:
  SourceLabel(const Parameter& table, const TaskSetup& setup);

  [[nodiscard]] std::string xml(int index) const { return element(resolved_, index); }
  /// That element as version 1 stored it, with the source's table exactly as it was written.
  [[nodiscard]] std::string former_xml(int index) const { return element(as_written_, index); }

 private:
  [[nodiscard]] std::string element(const std::string& table, int index) const;

  const Task* source_ = nullptr;
  std::string resolved_;
  std::string as_written_;
};

/// Lets a job that is told to stop abandon a file between two slabs.
io::Progress stop_on_request(const TaskContext& context);

/// A task that loads the propagators of a quark with `file`. Output 0 is the PropagatorField.
std::unique_ptr<Task> make_load_task(const Parameter& quark_table, const Quark& quark,
                                     const Parameter& source_name, const TaskSetup& setup);

}  // namespace modqcd
