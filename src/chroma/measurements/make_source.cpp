#include <fmt/core.h>

#include <numbers>

#include "chroma/measurements/kinds.hpp"
#include "chroma/measurements/smearing.hpp"

namespace modqcd::chroma {
namespace {

class MakeSource : public Measurement {
 public:
  explicit MakeSource(const Setup& setup)
      : Measurement(setup, "make_source"),
        source_(setup.parameters({"6"}).at("Source")),
        shape_(source_shape(source_)),
        origin_(source_origin(source_, deck().lattice)),
        gauge_(reads_gauge(setup.id("gauge_id"))) {
    if (is_wall(shape_)) {
      source_.at("version").require({"1"});
      if (shape_ == Shape::z2_wall) read_seed(source_.at("ran_seed"));
    } else {
      smearing_ = read_smearing(source_, shape_ == Shape::shell, gauge_.object.field, deck());
      if (smearing_) links_ = reads<GaugeField>(smearing_->links());
    }
    makes(setup.id("source_id"), comm::FieldKind::propagator, record(""));
    works_with(3 * FermionField::site_components);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const PropagatorField source = from_columns(context.lattice(), columns(context));
    write_program_info(report, context.lattice());
    deck().generator.write(report);
    write_input(report);
    gauge_.write_record(report, context);
    gauge_.write_observables(report, context);
    write_slice_norms(report, "Source_correlator", "source_corr", source);
    deliver(context, header_from("make_source", record(gauge_.header(context).record_xml)), source);
  }

  void read_seed(const Element& seed) {
    noise_ = Generator(seed);
    if (noise_ == deck().generator) return;
    deck().warn(seed, fmt::format("is used here, but Chroma itself draws the noise from the state "
                                  "of its <RNG>; for the same noise, give the seed {}",
                                  to_string(deck().generator.digits(), " ")));
  }

  [[nodiscard]] ColumnFunction columns(const TaskContext& context) const {
    if (is_wall(shape_)) {
      return [profile = wall(context.lattice())](int column, const FermionField& field) {
        set_diagonal_source(field, profile, column);
      };
    }
    const ColumnFunction point = [this](int column, const FermionField& field) {
      set_point_source(field, origin_, column);
    };
    return smearing_ ? smearing_->after(point, links_(context), origin_[time_direction]) : point;
  }

  [[nodiscard]] Profile wall(const Lattice& lattice) const {
    const Generator second_field = noise_.after(1, lattice.extents());
    const auto part = [&](const Generator& field, const Coordinate& x) {
      return (field.at(x, lattice.extents()) > 0.5 ? 1 : -1) / std::numbers::sqrt2;
    };
    return {lattice, [&](const Coordinate& x) -> std::complex<double> {
              if (x[time_direction] != origin_[time_direction]) return 0;
              if (shape_ == Shape::wall) return 1;
              return {part(noise_, x), part(second_field, x)};
            }};
  }

  [[nodiscard]] std::string record(const std::string& gauge_record) const {
    const Writer root("MakeSource");
    root.add("version", 1);
    const Writer source = root.open("PropSource");
    source.add("version", 6);
    source.copy(source_);
    source.add("j_decay", time_direction);
    source.add("t_source", origin_[time_direction]);
    root.embed("Config_info", gauge_record);
    return root.text();
  }

  Element source_;
  Shape shape_;
  Coordinate origin_;
  GaugeInput gauge_;
  Generator noise_;
  std::optional<Smearing> smearing_;
  Input<GaugeField> links_;
};

}  // namespace

std::unique_ptr<Task> make_source(const Setup& setup) {
  return std::make_unique<MakeSource>(setup);
}

}  // namespace modqcd::chroma
