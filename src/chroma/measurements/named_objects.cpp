// The elements that move named objects between a deck and files or other groups.
#include <fmt/core.h>

#include "chroma/measurements/kinds.hpp"
#include "fields/field_records.hpp"
#include "io/fields/field_file.hpp"

namespace modqcd::chroma {
namespace {

/// They all report the object's id, and say it in the progress line.
class ObjectMeasurement : public Measurement {
 protected:
  ObjectMeasurement(const Setup& setup, const char* tag)
      : Measurement(setup, tag), id_(setup.id("object_id")) {}

  [[nodiscard]] const Element& id() const { return id_; }

  void write_id(const Writer& report, TaskContext& context, const std::string& where) const {
    report.add("object_id", id_.text());
    context.report_progress(id_.text() + where);
  }

 private:
  Element id_;
};

class ReadObject : public ObjectMeasurement {
 public:
  explicit ReadObject(const Setup& setup)
      : ObjectMeasurement(setup, "qio_read_named_obj"),
        kind_(StoredType::read(setup.id("object_type")).kind),
        file_(setup.element.at("File").at("file_name")) {
    setup.element.at("File").pass_over({"parallel_io"});
    deck().object_files.push_back(file_);
    const bool is_there_now =
        !deck().has_received && !deck().written.contains(resolved(file_.text()));
    makes(id(), kind_, is_there_now ? std::optional(probe().record_xml) : std::nullopt);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const ObjectType type = field_type(kind_);
    const io::StoredField stored =
        io::read_field_file(file_.text(), context.lattice(), {type.record});
    const io::FieldMetadata& metadata = stored.header.metadata;
    deliver(context, {metadata.file_xml, metadata.record_xml},
            type.unpack(context.lattice(), stored.records));
    write_id(report, context, " from " + file_.text());
  }

  [[nodiscard]] io::FieldMetadata probe() const {
    return probe_file(file_, field_type(kind_).record, deck().lattice).metadata;
  }

  comm::FieldKind kind_;
  Element file_;
};

class WriteObject : public ObjectMeasurement {
 public:
  explicit WriteObject(const Setup& setup)
      : ObjectMeasurement(setup, "qio_write_named_obj"),
        type_(StoredType::read(setup.id("object_type"))),
        field_(reads_field(id(), type_.kind)),
        header_(reads<Header>(deck().find(id()).header)) {
    const Element file = setup.element.at("File");
    file.pass_over({"parallel_io"});
    const Element volumes = file.at("file_volfmt");
    if (volumes.choice({"SINGLEFILE", "MULTIFILE", "PARTFILE"}) != 0) {
      deck().warn(volumes, "is taken as SINGLEFILE, which any number of ranks can read");
    }
    file_ = deck().output_file(file.at("file_name"));
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const Header& header = header_(context);
    // With its ILDG records, a gauge file serves other codes too.
    const bool is_gauge = type_.kind == comm::FieldKind::gauge;
    io::write_field_file(file_, context.lattice(), to_records(field_(context)),
                         {.format = is_gauge ? io::FileFormat::ildg : io::FileFormat::scidac,
                          .type = field_type(type_.kind).record,
                          .precision = type_.is_single ? 32 : 64,
                          .metadata = {header.file_xml, header.record_xml}});
    write_id(report, context, " to " + file_);
  }

  StoredType type_;
  FieldInput field_;
  Input<Header> header_;
  std::string file_;
};

/// This frees the id. The memory has been free since the object's last use.
class EraseObject : public ObjectMeasurement {
 public:
  explicit EraseObject(const Setup& setup) : ObjectMeasurement(setup, "erase_named_obj") {
    deck().erase(id());
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    write_id(report, context, "");
  }
};

class SendObject : public ObjectMeasurement {
 public:
  explicit SendObject(const Setup& setup)
      : ObjectMeasurement(setup, "qmod_send_named_obj"),
        transfer_(setup.element),
        field_(reads_field(id(), transfer_.type.kind)),
        header_(reads<Header>(deck().find(id()).header)) {}

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    deck().exchange.send(transfer_, field_(context), header_(context));
    write_id(report, context, fmt::format(" to group {}", *transfer_.colour));
    report.add("color", *transfer_.colour);
  }

  Transfer transfer_;
  FieldInput field_;
  Input<Header> header_;
};

class ReceiveObject : public ObjectMeasurement {
 public:
  explicit ReceiveObject(const Setup& setup)
      : ObjectMeasurement(setup, "qmod_receive_named_obj"), transfer_(setup.element) {
    makes(id(), transfer_.type.kind, std::nullopt);
    deck().has_received = true;
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const Exchange::Arrival arrival = deck().exchange.receive(transfer_, context.lattice());
    deliver(context, arrival.header, arrival.field);
    write_id(report, context, fmt::format(" is {} of group {}", arrival.id, arrival.colour));
    report.add("color", arrival.colour);
    report.add("sent_object_id", arrival.id);
  }

  Transfer transfer_;
};

}  // namespace

io::FieldHeader probe_file(const Element& name, const comm::RecordType& type,
                           const Coordinate& lattice) {
  io::FieldHeader header;
  try {
    header = io::probe_field_file(name.text(), {type, lattice});
  } catch (const InputError& error) {
    name.refuse(std::string("cannot be used: ") + error.what());
  }
  if (header.lattice != lattice) {
    name.refuse(fmt::format("names {}, whose lattice is {}, but <nrow> says {}", name.text(),
                            to_string(header.lattice), to_string(lattice)));
  }
  return header;
}

std::unique_ptr<Task> read_object(const Setup& setup) {
  return std::make_unique<ReadObject>(setup);
}

std::unique_ptr<Task> write_object(const Setup& setup) {
  return std::make_unique<WriteObject>(setup);
}

std::unique_ptr<Task> erase_object(const Setup& setup) {
  return std::make_unique<EraseObject>(setup);
}

std::unique_ptr<Task> send_object(const Setup& setup) {
  return std::make_unique<SendObject>(setup);
}

std::unique_ptr<Task> receive_object(const Setup& setup) {
  return std::make_unique<ReceiveObject>(setup);
}

}  // namespace modqcd::chroma
