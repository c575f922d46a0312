#include "measurements/all_to_all/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fields/columns.hpp"
#include "kernels/all_to_all/mode_vectors.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "measurements/quarks/deflation.hpp"
#include "measurements/quarks/joined_records.hpp"
#include "measurements/quarks/propagator.hpp"
#include "measurements/quarks/twist.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd {
namespace {

/// With open spins, a product of two such blocks keeps a large GPU busy.
constexpr int usual_block = 256;
constexpr int most_in_a_block = 2048;

ObjectType set_object(int size) {
  return slice_vectors_object("all-to-all vectors", SliceVectors::bunch_size * size);
}

/// One step makes v and w of every block, since it needs the whole set of modes.
class ModeVectorsTask : public Task {
 public:
  ModeVectorsTask(Quark quark, LowModes modes, std::vector<AllToAll::Block> blocks,
                  TaskGraph& tasks)
      : quark_(std::move(quark)),
        links_(operator_links(quark_.links, tasks)),
        modes_(std::move(modes)),
        blocks_(std::move(blocks)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration{.role = modes_.holder, .shares_outputs = true};
    for (const AllToAll::Block& block : blocks_) {
      declaration.outputs.insert(declaration.outputs.end(), 2, set_object(block.size));
    }
    declaration.working_bytes = [action = quark_.action](SiteIndex sites) {
      return ModeVectors::bytes_needed(sites, action) +
             field_bytes(2 * propagator_columns + 1)(sites);
    };
    return declaration;
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    std::vector<ObjectName> names{links_};
    names.insert(names.end(), modes_.parts.begin(), modes_.parts.end());
    return names;
  }

  void run(int /*index*/, TaskContext& context) const override {
    const Lattice& lattice = context.lattice();
    const std::vector<FermionBlock> modes = joined_parts(modes_, context, 1);
    ModeVectors maker(context.input<GaugeField>(0), quark_.action);
    const FermionField v(lattice);
    const FermionField w(lattice);
    for (const AllToAll::Block& block : blocks_) {
      context.stop_if_asked();
      const AllToAll::Sets sets{{lattice, block.size}, {lattice, block.size}};
      for (int i = 0; i < block.size; ++i) {
        maker.make(modes[block.first + i], v, w);
        spread_twist(quark_, v);
        spread_twist(quark_, w);
        sets.v.store(i, v);
        sets.w.store(i, w);
      }
      context.set_output(block.v.output, SliceVectors(sets.v));
      context.set_output(block.w.output, SliceVectors(sets.w));
    }
  }

 private:
  Quark quark_;
  ObjectName links_;
  LowModes modes_;
  std::vector<AllToAll::Block> blocks_;
};

/// One block: v = (S - S_low) η and w = η / hits, for some entries of the noise. S_low is that of
/// the 4D vectors themselves, so their sum has no bias however rough the modes are.
class NoiseVectorsTask : public Task {
 public:
  NoiseVectorsTask(Propagators propagators, AllToAll low, AllToAll::Noise noise, int first_entry,
                   int entries)
      : propagators_(std::move(propagators)),
        low_(std::move(low)),
        noise_(std::move(noise)),
        first_entry_(first_entry),
        entries_(entries) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .outputs = {set_object(propagator_columns * entries_),
                        set_object(propagator_columns * entries_)},
            .shares_outputs = true,
            .working_bytes = field_bytes(propagator_columns + entries_ + 1),
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    std::vector<ObjectName> names;
    low_.add_inputs(names);
    for (int entry = first_entry_; entry < first_entry_ + entries_; ++entry) {
      names.push_back(propagators_.field(entry));
      names.push_back({source_task_name(noise_.name), entry});
    }
    return names;
  }

  void run(int /*index*/, TaskContext& context) const override {
    const Lattice& lattice = context.lattice();
    const AllToAll::Sets sets{{lattice, propagator_columns * entries_},
                              {lattice, propagator_columns * entries_}};
    const Profile per_hit(lattice, [&](const Coordinate& /*x*/) { return 1.0 / noise_.hits; });
    const FermionField field(lattice);
    for (int i = 0; i < sets.v.size(); ++i) {
      const int input = 2 * (low_.block_count() + i / propagator_columns);
      load_column(context.input<PropagatorField>(input), i % propagator_columns, field);
      sets.v.store(i, field);
      context.input<QuarkSource>(input + 1).fill(i % propagator_columns, field);
      multiply(field, per_hit);
      sets.w.store(i, field);
    }
    low_.apply(-noise_.hits, sets.w, sets.v, context, 0);
    context.set_output(0, SliceVectors(sets.v));
    context.set_output(1, SliceVectors(sets.w));
  }

 private:
  Propagators propagators_;
  AllToAll low_;
  AllToAll::Noise noise_;
  int first_entry_;
  int entries_;
};

/// The v or the w of one block.
class SmearedVectorsTask : public Task {
 public:
  SmearedVectorsTask(ObjectName plain, int size, Smearing smearing)
      : plain_(std::move(plain)), size_(size), smearing_(std::move(smearing)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .outputs = {set_object(size_)},
            .shares_outputs = true,
            .working_bytes = field_bytes(3 * propagator_columns),
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {plain_, smearing_.links()};
  }

  void run(int /*index*/, TaskContext& context) const override {
    const auto& plain = context.input<SliceVectors>(0);
    const ColumnFunction load_smeared = smearing_.after(
        [&](int i, const FermionField& out) { plain.load(i, out); }, context.input<GaugeField>(1));
    const FermionSet smeared(context.lattice(), size_);
    const FermionField field(context.lattice());
    for (int i = 0; i < size_; ++i) {
      context.stop_if_asked();
      load_smeared(i, field);
      smeared.store(i, field);
    }
    context.set_output(0, SliceVectors(smeared));
  }

 private:
  ObjectName plain_;
  int size_;
  Smearing smearing_;
};

/// Measurements with the same smearing share the task.
ObjectName add_smeared(const ObjectName& plain, int size, const Smearing& smearing,
                       TaskGraph& tasks) {
  const std::string name =
      fmt::format("smeared {}/{}/{}", plain.task, plain.output, smearing.identity());
  if (!tasks.find(name))
    tasks.add(name, std::make_unique<SmearedVectorsTask>(plain, size, smearing));
  return {name};
}

}  // namespace

AllToAll::AllToAll(const Parameter& quark, const Parameter* source, const Parameter& table,
                   TaskSetup& setup) {
  const int block_size =
      table.at_or("block", usual_block).integer(propagator_columns, most_in_a_block);
  const Parameter& quark_table = table_named_by(quark, setup.job, "quark");
  if (quark_table.find("low_modes") != nullptr) add_low_modes(quark_table, block_size, setup);
  if (source != nullptr) add_noise(quark, *source, block_size, setup);
  if (blocks_.empty()) {
    quark.refuse(
        "names a quark without low_modes, and the measurement has no noise source; give it either "
        "or both");
  }
}

std::vector<AllToAll> AllToAll::of_two_quarks(const Parameter& table, TaskSetup& setup) {
  const Parameter* sources = table.find("source");
  std::vector<AllToAll> lines;
  for (const Parameter& quark : table.at("quarks").items(2)) {
    const bool has_list = sources != nullptr && sources->is_list();
    lines.emplace_back(quark, has_list ? &sources->items(2)[lines.size()] : sources, table, setup);
  }
  return lines;
}

void AllToAll::add_low_modes(const Parameter& quark_table, int block_size, TaskSetup& setup) {
  const LowModes modes = read_low_modes(quark_table, setup);
  low_modes_ = quark_table.at("low_modes").at("count").integer();
  const std::string task = fmt::format("mode vectors/{}/{}", quark_table.key(), block_size);
  for (int first = 0; first < low_modes_; first += block_size) {
    const int output = 2 * block_count();
    blocks_.push_back({{task, 0, output},
                       {task, 0, output + 1},
                       first,
                       std::min(block_size, low_modes_ - first)});
  }
  if (setup.tasks.find(task)) return;
  const Quark quark = read_quark(quark_table, setup.job);
  setup.tasks.add(task, std::make_unique<ModeVectorsTask>(quark, modes, blocks_, setup.tasks),
                  quark.identity);
}

void AllToAll::add_noise(const Parameter& quark, const Parameter& source, int block_size,
                         TaskSetup& setup) {
  const Parameter& table = table_named_by(source, setup.job, "source");
  if (table.at("type").text() != "z2_volume") {
    source.refuse(R"(must name a source of the type "z2_volume", whose noise covers the lattice)");
  }
  const Propagators propagators(quark, source, setup);
  const AllToAll low = *this;
  noise_ = Noise{table.key(), Dilution(table, setup.lattice), table.at("hits").integer()};
  const int count = propagators.source().count();
  for (int first = 0; first < count; first += block_size / propagator_columns) {
    const int entries = std::min(block_size / propagator_columns, count - first);
    const std::string task =
        fmt::format("noise vectors/{}/{}/{}/{}", quark.text(), noise_->name, block_size, first);
    blocks_.push_back({{task, 0, 0},
                       {task, 0, 1},
                       low_modes_ + propagator_columns * first,
                       propagator_columns * entries});
    if (setup.tasks.find(task)) continue;
    setup.tasks.add(task,
                    std::make_unique<NoiseVectorsTask>(propagators, low, *noise_, first, entries),
                    fmt::format("{} hits", noise_->hits));
  }
}

AllToAll AllToAll::smeared(const std::optional<Smearing>& at_x, const std::optional<Smearing>& at_y,
                           TaskGraph& tasks) const {
  AllToAll result = *this;
  for (Block& block : result.blocks_) {
    if (at_x) block.v = add_smeared(block.v, block.size, *at_x, tasks);
    if (at_y) block.w = add_smeared(block.w, block.size, *at_y, tasks);
  }
  return result;
}

int AllToAll::largest_block() const {
  return std::ranges::max(blocks_, {}, &Block::size).size;
}

std::optional<int> AllToAll::entry_of(int vector) const {
  if (vector < low_modes_) return std::nullopt;
  return (vector - low_modes_) / propagator_columns;
}

void AllToAll::add_inputs(int block, std::vector<ObjectName>& inputs) const {
  inputs.insert(inputs.end(), {blocks_[block].v, blocks_[block].w});
}

void AllToAll::add_inputs(std::vector<ObjectName>& inputs) const {
  for (int block = 0; block < block_count(); ++block) add_inputs(block, inputs);
}

AllToAll::Sets AllToAll::input(const TaskContext& context, int first_input, int block) {
  const int v = first_input + 2 * block;
  return {FermionSet(context.input<SliceVectors>(v)),
          FermionSet(context.input<SliceVectors>(v + 1))};
}

void AllToAll::apply(double factor, const FermionSet& in, const FermionSet& out,
                     const TaskContext& context, int first_input) const {
  for (int block = 0; block < block_count(); ++block) {
    const Sets sets = input(context, first_input, block);
    add_outer_product(factor, sets.v, sets.w, in, out);
  }
}

SmearingPair read_smearing_pair(const Parameter& table, std::string_view key, TaskSetup& setup) {
  const std::vector<Smearing> each = Smearing::read_each(table, key, 2, setup);
  return each.empty() ? SmearingPair{} : SmearingPair{each[0], each[1]};
}

}  // namespace modqcd
