#pragma once

#include <optional>
#include <string>
#include <vector>

#include "chroma/deck.hpp"
#include "chroma/records.hpp"
#include "chroma/writer.hpp"
#include "fields/field.hpp"
#include "tasks/task_context.hpp"

namespace modqcd::chroma {

/// What a measurement sees while it reads its element.
struct Setup {
  const Element& element;
  const std::string& task;  ///< the name that it will have
  Deck& deck;

  /// A child of <NamedObject>.
  [[nodiscard]] Element id(const char* tag) const { return element.at("NamedObject").at(tag); }
  /// <Param>, which must have one of these versions.
  [[nodiscard]] Element parameters(const Names& versions) const;
};

/// One of a task's inputs, with its type.
template <class T>
struct Input {
  int place = 0;

  const T& operator()(const TaskContext& context) const { return context.input<T>(place); }
};

/// A named field of any kind among them.
struct FieldInput {
  comm::FieldKind kind;
  int place;
  Input<Header> header;

  const Field& operator()(const TaskContext& context) const;
};

/// A named propagator or source among a task's inputs.
struct PropagatorInput {
  Element id;
  Input<PropagatorField> field;
  Input<Header> header;
  NamedObject object;

  /// The root of its record, which must be at this stage. The first call gives the real record, and
  /// the second as much of it as is known before any work.
  [[nodiscard]] Element record(const TaskContext& context, Stage stage) const;
  [[nodiscard]] std::optional<Element> foreseen_record(Stage stage) const;
};

/// The links among a task's inputs. Most measurements also report their plaquettes.
struct GaugeInput {
  NamedObject object;
  Input<Header> header;
  Input<Element> observables;

  void write_record(const Writer& parent, const TaskContext& context) const;
  void write_observables(const Writer& parent, const TaskContext& context,
                         const std::string& tag = "Observables") const;
};

/// The task of one element of a deck. It reports in XML, and may make a named object. Work that a
/// job has a task for is left to that task, which the constructor adds before this one.
class Measurement : public Task {
 public:
  [[nodiscard]] TaskDeclaration declare() const override { return declaration_; }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return inputs_; }
  void run(int index, TaskContext& context) const override;

 protected:
  /// `tag` is that of its report.
  Measurement(const Setup& setup, std::string tag);

  /// Does the work, and fills in the report. Collective.
  virtual void measure(TaskContext& context, const Writer& report) const = 0;

  template <class T>
  Input<T> reads(const ObjectName& object) {
    inputs_.push_back(object);
    return {static_cast<int>(inputs_.size()) - 1};
  }
  PropagatorInput reads_propagator(const Element& id);
  FieldInput reads_field(const Element& id, comm::FieldKind kind);
  GaugeInput reads_gauge(const Element& id);

  /// Names the object that it will hand to `deliver`. If that field is another task's output,
  /// `field` says which, and only the header is delivered; several such objects may share it.
  void makes(const Element& id, comm::FieldKind kind, std::optional<std::string> foreseen_record,
             const std::optional<ObjectName>& field = {});
  static void deliver(TaskContext& context, Header header, std::any field = {});
  /// Declares how many complex numbers a site it holds, beside its inputs and its object.
  void works_with(int components);

  void write_input(const Writer& report) const;
  /// What most reports begin with: the program, the input, the links and the report's version.
  void write_opening(const Writer& report, const TaskContext& context, const GaugeInput& gauge,
                     int version) const;
  [[nodiscard]] Deck& deck() const { return deck_; }

 private:
  Element element_;
  std::string task_;
  Deck& deck_;
  std::string tag_;
  std::optional<std::string> own_file_;
  std::vector<ObjectName> inputs_;
  TaskDeclaration declaration_{.is_measurement = true};
};

/// The ObjectType of a named object's field.
ObjectType field_type(comm::FieldKind kind);

void write_program_info(const Writer& parent, const Lattice& lattice);

/// Runs `work`, such as writing a file, on the group's leader. Collective.
void on_leader(const TaskContext& context, const std::function<void()>& work);

/// Adds <group><tag> with Σ |S|² on each slice of the lattice.
void write_slice_norms(const Writer& parent, const std::string& group, const std::string& tag,
                       const PropagatorField& propagator);

}  // namespace modqcd::chroma
