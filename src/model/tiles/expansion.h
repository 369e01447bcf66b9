// One PTO instruction on its way to becoming the vector unit's instructions.
//
// A recipe takes its operands from here, which checks that their lanes exist. It says how they may
// overlap, asks for scratch, and adds instructions. A fault is reported, and the recipe goes on.
#pragma once

#include "model/tiles/library.h"
#include "model/tiles/matrix.h"
#include "model/tiles/routes.h"

namespace tw::model::tiles {

/// How an input may share bytes with the destination.
enum class Sharing : uint8_t {
  Never,
  SameLanes,  ///< In place.
  SameStart,  ///< Also a narrower result, whose writes then stay behind the reads.
  Disputed,   ///< The library happens to get it right, but its manual does not promise so.
};

class Expansion {
 public:
  explicit Expansion(const Call& call);
  /// For an instruction of the vector unit that the table lacks.
  Expansion(const Call& call, std::span<const chip::Role> roles);

  Core& core() const { return call_.core; }
  const Site& site() const { return call_.site; }
  const Modes& modes() const { return call_.modes; }
  /// A5 works in registers: it needs no scratch and no barriers, and lacks few instructions.
  bool is_a5() const { return is_a5_; }

  /// The inputs are counted without the scratch tile.
  size_t input_count() const { return input_count_; }
  const Operand& input(size_t index) const { return *inputs_[index]; }
  const Tile& tile(size_t input) const { return std::get<Tile>(*inputs_[input]); }
  const Tile& destination(size_t index = 0) const { return call_.tile(first_output_ + index); }
  bool has_scratch() const { return scratch_ != nullptr; }
  bool has_one_output() const { return first_output_ + 1 == call_.operands.size(); }

  Immediate immediate(size_t input, ElementType type) const;
  /// An input that says where or how much, and so must be defined. `use` is for the message.
  int64_t integer(size_t input, std::string_view use) const;

  /// Reports unless a rectangle lies inside a tile's shape.
  bool require_inside(const Tile& tile, Extents corner, Extents extents) const;
  /// The top left corner of an operand that has no boxes.
  Matrix lanes(const Tile& tile, Extents extents);
  /// The same for a tile that must be row-major.
  Matrix rows(const Tile& tile, Extents extents);
  /// An input lane for lane with the destination's valid region, whose matrix is `to`.
  Source source(size_t input, const Matrix& to, Sharing sharing = Sharing::SameLanes);
  void check_overlap(const Matrix& to, const Matrix& from, Sharing sharing) const;

  /// Memory that no operand shares.
  Matrix temporary(ElementType type, Extents extents);
  /// The kernel's scratch tile where the library uses it, and a temporary elsewhere. Call these
  /// after taking the operands. The first keeps the tile's own pitch.
  Matrix scratch_rows(ElementType type, Extents extents, bool may_share_start = false);
  Matrix scratch(ElementType type, Extents extents, bool may_share_start = false);
  /// As `scratch`, but without a tile the library takes the top of UB.
  Matrix scratch_or_hidden(ElementType type, Extents extents);
  /// For an instruction that stays whole, while the library would use so much scratch.
  void spoil_scratch(int64_t bytes);

  /// What is added next needs the results so far.
  void barrier() { needs_barrier_ = !is_a5_ && !operation_.parts.empty(); }
  void add(Instruction instruction);
  /// What is added from now on is a later stage of the same hardware instruction, and is free.
  void fuse() { is_fused_ = true; }
  /// For a sweep each of whose calls needs the results of the last.
  Sweep chained(Sweep sweep) const;

  /// to = function(a, b), in the fewest instructions that the strides allow.
  void compute(Function function, const Matrix& to, const Source& a, const Source& b = {});
  void compute_by_scalar_loop(Function function, const Matrix& to, const Source& a,
                              const Source& b);
  void convert(const Matrix& to, const Matrix& from, Rounding rounding, bool saturates);
  /// These two take any alignment.
  void copy(const Matrix& to, const Matrix& from);
  void fill(const Matrix& to, Immediate value);
  /// The engine for lanes that do not lie in aligned blocks.
  Rearrange::Engine any_lane_engine() const {
    return is_a5_ ? Rearrange::Engine::Unaligned : Rearrange::Engine::ScalarLoop;
  }

  /// Ends the run: the model lacks this form of the instruction.
  [[noreturn]] void refuse(std::string_view form, std::string fix = {}) const;
  /// Issues what has been added since the last time.
  void issue();

 private:
  static constexpr size_t max_operands = 8;

  void take_operand(size_t index, chip::Role role);
  Matrix claim(const Matrix& used, bool may_share_start);
  Matrix claim_tile(const Matrix& used, bool may_share_start);
  void report_overlap(const Region& written, const Region& other, Range shared, bool is_disputed,
                      std::string_view rule) const;

  const Call& call_;
  bool is_a5_;
  Operation& operation_;
  std::array<const Operand*, max_operands> inputs_{};
  size_t input_count_ = 0;
  size_t first_output_ = 0;
  const Tile* scratch_ = nullptr;
  /// The lanes that the recipe has taken, which scratch must keep clear of.
  std::array<Region, max_operands> taken_;
  size_t taken_count_ = 0;
  int64_t temporary_bytes_ = 0;
  bool needs_barrier_ = false;
  bool is_fused_ = false;
};

/// A whole number in any type.
Immediate constant(int64_t value, ElementType type);

}  // namespace tw::model::tiles
