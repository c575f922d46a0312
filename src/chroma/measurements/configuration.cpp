#include <fmt/core.h>

#include <utility>

#include "chroma/measurements/kinds.hpp"
#include "io/text.hpp"
#include "measurements/gauge/links.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd::chroma {
namespace {

class WeakFieldTask : public Task {
 public:
  explicit WeakFieldTask(const Generator& generator) : generator_(generator) {}

  [[nodiscard]] TaskDeclaration declare() const override { return {.outputs = {gauge_object()}}; }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }

  void run(int /*index*/, TaskContext& context) const override {
    const Lattice& lattice = context.lattice();
    const SiteRecords links = weak_field(generator_, lattice.extents(), lattice.local_box());
    context.set_output(0, gauge_object().unpack(lattice, links));
  }

 private:
  Generator generator_;
};

/// Writes all that comes before the measurements, and makes the header of the links.
class OpeningTask : public Task {
 public:
  OpeningTask(Deck& deck, const Generator& seed, const ObjectName& links, Header header)
      : deck_(deck),
        seed_(seed),
        observables_(add_observables(links, deck.tasks)),
        header_(std::move(header)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.outputs = {ObjectType{"header"}}, .is_measurement = true};
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {observables_};
  }

  void run(int /*index*/, TaskContext& context) const override {
    const auto& observables = context.input<Element>(0);
    const Writer chroma("chroma");
    chroma.open("Input").copy(deck_.root);
    write_program_info(chroma, context.lattice());
    seed_.write(chroma);
    chroma.embed("Config_info", header_.record_xml);
    chroma.copy(observables);
    const comm::Communicator& ranks = context.lattice().communicator;
    ranks.agree([&] {
      if (ranks.is_leader()) deck_.output.begin(chroma);
    });
    context.report_progress(fmt::format("plaquette {:.10f}", observables.at("w_plaq").real()));
    context.set_output(0, header_);
  }

 private:
  Deck& deck_;
  Generator seed_;
  ObjectName observables_;
  Header header_;
};

Header header_of_file(const Element& cfg, const Coordinate& lattice) {
  const Element file = cfg.at("cfg_file");
  const io::FieldHeader found = probe_file(file, comm::RecordType::gauge(), lattice);
  constexpr std::array types{"NERSC", "SCIDAC", "SCIDAC", "MILC", "CERN", "HDF5"};  // by FileFormat
  const std::string type = types.at(static_cast<std::size_t>(found.format));
  const std::string given = cfg.at("cfg_type").text();
  if (type != (given == "SZINQIO" ? "SCIDAC" : given)) {
    cfg.at("cfg_type").refuse(fmt::format("is {}, but {} is of type {}", given, file.text(), type));
  }
  if (const auto reunitarise = cfg.find("reunit"); reunitarise && reunitarise->boolean()) {
    reunitarise->refuse("is not supported: modqcd uses links as they are stored");
  }

  const io::FieldMetadata& metadata = found.metadata;
  if (type == "SCIDAC") return {metadata.file_xml, metadata.record_xml};
  const Writer record(type);
  record.add("nrow", lattice);
  if (type == "NERSC") {
    if (!found.plaquettes.empty()) record.add("w_plaq", found.plaquettes.front());
    if (!found.link_traces.empty()) record.add("link", found.link_traces.front());
    record.add("ensemble_id", io::printable(metadata.ensemble_id));
    record.add("ensemble_label", io::printable(metadata.ensemble_label));
    record.add("sequence_number", std::to_string(metadata.sequence_number));
  }
  return header_from("gauge", record.text());
}

}  // namespace

NamedObject add_configuration(Deck& deck) {
  const auto given_seed = deck.root.find("RNG");
  const Generator seed = given_seed ? Generator(*given_seed) : Generator();
  const Element cfg = deck.root.at("Cfg");
  cfg.pass_over({"cfg_file", "parallel_io", "ParallelIO"});
  cfg.at("cfg_type").require({"UNIT", "WEAK_FIELD", "NERSC", "SCIDAC", "SZINQIO", "MILC", "CERN"});
  const std::string type = cfg.at("cfg_type").text();

  deck.generator = seed;
  deck.configuration.name = type;
  Header header = header_from("gauge", type == "UNIT" ? "<unit/>" : "<weak_field/>");
  ObjectName links = gauge_links();
  if (type == "WEAK_FIELD") {
    links = {"weak field"};
    deck.tasks.add(links.task, std::make_unique<WeakFieldTask>(seed));
    deck.generator = seed.after(weak_field_draws, deck.lattice);
  } else {
    if (type != "UNIT") {
      header = header_of_file(cfg, deck.lattice);
      deck.configuration.gauge_file = deck.configuration.name = cfg.at("cfg_file").text();
    }
    add_gauge_task(deck.tasks, false);
  }
  deck.tasks.add("Cfg", std::make_unique<OpeningTask>(deck, seed, links, header));
  return {comm::FieldKind::gauge, links, {"Cfg"}, header.record_xml};
}

}  // namespace modqcd::chroma
