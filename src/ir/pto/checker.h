// One instruction under verification, and the checks that each form's rule is made of.
//
// A check reports what it expected and returns false, so a rule is a chain of `&&`. These are the
// rules that types alone decide. Addresses, bounds, overlap and sync belong to a run.
#pragma once

#include "ir/pto/ops.h"

namespace tw::pto {

class Checker {
 public:
  explicit Checker(mlir::Operation* op)
      : op_(op), row_(*instruction_of(op)), family_(target_family(op)) {}

  bool verify();

 private:
  using Value = mlir::Value;

  // verify_instruction.cpp
  bool scalars_are_known();
  bool types_are_known();
  bool has_a_pipe();
  bool follows_its_form();
  bool converts();
  bool compares();
  bool combines_rows();
  bool combines_parts();
  bool quantizes();

  // verify_transfer.cpp
  bool stores();
  bool moves();
  bool leaves_acc(size_t plain_operands);
  bool fills_padding();
  bool multiplies(Value lhs, Value rhs);

  // verify_rearranging.cpp
  bool concatenates();
  bool gathers();
  bool scatters();
  bool follows_pattern(Value sparse, Value dense);
  bool merges();

  // checker.cpp
  static bool is_tile(Value value) { return llvm::isa<TileBufType>(value.getType()); }
  static bool agree(int64_t a, int64_t b) { return a == b || a == dynamic || b == dynamic; }
  static int64_t rows(Value tile) { return spec_of(tile).valid.rows; }
  static int64_t cols(Value tile) { return spec_of(tile).valid.cols; }
  /// The type of a scalar, or what anything else holds.
  static mlir::Type data_type(Value value);

  Value operand(size_t index) const { return op_->getOperand(index); }
  Value last() const { return op_->getOperands().back(); }
  size_t count() const { return op_->getNumOperands(); }
  bool is_a5() const { return family_ == chip::Family::A5; }
  llvm::StringRef family_name() const {
    if (family_ == chip::Family::Ascend310P) return "the 310P";
    return is_a5() ? "A5" : "A2/A3";
  }
  std::string name(Value value) const;

  template <class... Parts>
  bool require(bool is_met, const Parts&... message) {
    if (!is_met) (reject(op_) << ... << message);
    return is_met;
  }
  /// For what ptoas has and Tilewright lacks.
  bool is_supported(bool is_met, const llvm::Twine& what);

  bool is_one_of(mlir::Type element, chip::TypeSet types, llvm::StringRef what);
  bool holds(Value value, mlir::Type element);
  bool holds_integers(Value tile, std::initializer_list<unsigned> widths);
  bool has_width_of(Value value, Value model);
  bool is_scalar_for(Value scalar, Value tile);
  bool has_valid(Value tile, Extents expected);
  bool has_same_shape(Value tile, Value model);
  bool is_matrix(Value tile);
  /// Lane for lane with `model`.
  bool is_like(Value tile, Value model);
  bool has_layout(Value tile, BlockOrder order, BoxOrder box_order);
  bool has_range(llvm::StringRef attribute, int64_t low, int64_t high);

  mlir::Operation* op_;
  const chip::Instruction& row_;
  chip::Family family_;
};

}  // namespace tw::pto
