#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernels/all_to_all/fermion_set.hpp"
#include "measurements/sources/dilution.hpp"
#include "measurements/sources/smearing.hpp"
#include "tasks/registry.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

/// One quark's propagator between all points, as S(x, y) = Σ_i v_i(x) w_i(y)†. The vectors of its
/// low modes come first, and then twelve for each entry of the noise. They are made once on each
/// configuration, in blocks that any group may read.
class AllToAll {
 public:
  struct Block {
    ObjectName v;  ///< a FermionSet
    ObjectName w;
    int first;
    int size;
  };

  struct Noise {
    std::string name;
    Dilution dilution;
    int hits;
  };

  /// The vectors v and w of one block, as a step receives them.
  struct Sets {
    FermionSet v;
    FermionSet w;
  };

  /// From the parameters that name a quark and, unless it is null, a "z2_volume" source. `table`
  /// may have the key `block`.
  AllToAll(const Parameter& quark, const Parameter* source, const Parameter& table,
           TaskSetup& setup);

  /// One for each of the table's two `quarks`, on its optional `source`, which may be a list.
  static std::vector<AllToAll> of_two_quarks(const Parameter& table, TaskSetup& setup);

  /// K_x S(x, y) K_y, which has the vectors K_x v and K_y w. Either K may be left out.
  [[nodiscard]] AllToAll smeared(const std::optional<Smearing>& at_x,
                                 const std::optional<Smearing>& at_y, TaskGraph& tasks) const;

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] int block_count() const { return static_cast<int>(blocks_.size()); }
  [[nodiscard]] int largest_block() const;
  [[nodiscard]] int low_modes() const { return low_modes_; }
  [[nodiscard]] const std::optional<Noise>& noise() const { return noise_; }
  /// The entry of the noise that a vector belongs to. Nothing for a low mode.
  [[nodiscard]] std::optional<int> entry_of(int vector) const;

  /// Appends v and w of one block, or of each in turn.
  void add_inputs(int block, std::vector<ObjectName>& inputs) const;
  void add_inputs(std::vector<ObjectName>& inputs) const;
  /// Gets one block in a step whose inputs, from `first_input` on, came from add_inputs.
  static Sets input(const TaskContext& context, int first_input, int block = 0);
  /// out += factor S in, for a step that has all blocks from `first_input` on. Collective.
  void apply(double factor, const FermionSet& in, const FermionSet& out, const TaskContext& context,
             int first_input) const;

 private:
  void add_low_modes(const Parameter& quark_table, int block_size, TaskSetup& setup);
  void add_noise(const Parameter& quark, const Parameter& source, int block_size, TaskSetup& setup);

  std::vector<Block> blocks_;
  int low_modes_ = 0;
  std::optional<Noise> noise_;
};

/// A smearing for each of two quarks, at one end of a meson or in a meson field.
using SmearingPair = std::array<std::optional<Smearing>, 2>;

/// From an optional key that has one smearing, or a list of two.
SmearingPair read_smearing_pair(const Parameter& table, std::string_view key, TaskSetup& setup);

}  // namespace modqcd
