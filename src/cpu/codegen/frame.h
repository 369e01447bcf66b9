// Where each value of a kernel lives while its code is written.
#pragma once

#include "cpu/codegen/tensor.h"

namespace tw::cpu {

class Frame {
 public:
  Frame(Code& code, Value scratch) : code_(code), scratch_(scratch) {}

  Code& code() { return code_; }

  void set_tensor(Value tensor, const Tensor& argument) { tensors_.try_emplace(tensor, argument); }
  const Tensor& tensor(Value tensor) const { return tensors_.at(tensor); }

  void set_scalar(Value scalar, Value in_register) { scalars_[scalar] = in_register; }
  Value scalar(Value scalar) const { return scalars_.at(scalar); }
  Values scalars(mlir::ValueRange scalars) const;

  /// From here on, the tile is read from memory instead of being computed.
  void set_memory(Value tile, const Memory& memory) { memories_[tile] = memory; }
  /// Null for a tile that floats.
  const Memory* memory(Value tile) const;

  /// Dense scratch memory that lasts until `release(owner)`.
  Memory reserve(Value owner, ElementType element, Shape shape);
  /// The same, until `end_step`.
  Memory temporary(ElementType element, Shape shape) { return reserve(nullptr, element, shape); }
  /// Dense memory for the tile itself: the place that was suggested for it, or a new one.
  Memory home_for(Value tile);
  /// Saves a copy, if the tile is going to be written to memory anyway.
  void suggest_home(Value tile, const Memory& dense) { suggestions_.try_emplace(tile, dense); }

  /// Gives one tile's scratch memory to another, if it has any of its own.
  bool hand_over(Value from, Value to);
  void release(Value owner);
  void end_step() { release(nullptr); }
  int64_t scratch_bytes() const { return layout_.peak(); }

  /// A pointer to an `abi::Window`, good until the next one is described.
  Value describe_window(mlir::Type tile, const Values& offsets = {});
  /// Where views and clips describe themselves to services.
  Value tensor_slot();

 private:
  Code& code_;
  Value scratch_;
  Value window_;
  Value tensor_slot_;
  ScratchLayout layout_;
  llvm::DenseMap<Value, Tensor> tensors_;
  llvm::DenseMap<Value, Value> scalars_;
  llvm::DenseMap<Value, Memory> memories_;
  llvm::DenseMap<Value, Memory> suggestions_;
  llvm::DenseMap<Value, llvm::SmallVector<int64_t, 2>> slots_;
};

}  // namespace tw::cpu
