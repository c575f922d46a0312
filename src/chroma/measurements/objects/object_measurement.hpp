#pragma once

#include <string>

#include "chroma/measurement.hpp"

namespace modqcd::chroma {

/// An element with an <object_id>, which it reports and says in the progress line.
class ObjectMeasurement : public Measurement {
 protected:
  ObjectMeasurement(const Setup& setup, const std::string& tag)
      : Measurement(setup, tag), id_(setup.id("object_id")) {}

  [[nodiscard]] const Element& id() const { return id_; }

  void write_id(const Writer& report, TaskContext& context, const std::string& where) const {
    report.add("object_id", id_.text());
    context.report_progress(id_.text() + where);
  }

 private:
  Element id_;
};

}  // namespace modqcd::chroma
