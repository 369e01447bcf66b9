// What an operation does to memory, and on which pipe.
#pragma once

#include <variant>

#include "ascend/sync/tile_bytes.h"
#include "ascend/sync/windows.h"

namespace tw::ascend::sync {

using chip::Pipe;

enum class Use : uint8_t {
  Read,
  Write,
  /// Commutes with others of its kind.
  Atomic,
  /// A signal that hands the bytes to another core. It follows what other pipes did to them.
  Release,
  /// A wait that takes them over. What other pipes do to them follows it.
  Acquire,
};

struct Access {
  Pipe pipe = Pipe::S;
  Use use = Use::Read;
  std::variant<Extent, Window> bytes;
  /// So long that the next instruction on its pipe needs no barrier.
  bool is_long = false;
  /// Of the library's own scratch area, whose users it keeps apart itself.
  bool is_hidden = false;
  /// By an instruction on a buffer whose transfers the kernel's author orders.
  bool is_manual = false;

  bool operator==(const Access&) const = default;
};

/// What a function's neighbours may do.
struct Surroundings {
  chip::Family family = chip::Family::A2A3;
  bool may_alias = false;
  /// Another function may write any of its tensors.
  bool has_peers = false;
  /// The tiles that one kind of core writes into the other's buffer.
  std::vector<Extent> handed_over;
};

/// The bytes of each such tile in a function.
std::vector<Extent> tiles_handed_over(mlir::func::FuncOp function);

class Accesses {
 public:
  Accesses(mlir::func::FuncOp function, const Scalars& scalars, const Surroundings& surroundings);

  /// All are on one pipe.
  llvm::SmallVector<Access, 3> of(mlir::Operation* op);
  const Windows& windows() const { return windows_; }

 private:
  using List = llvm::SmallVector<Access, 3>;

  List of_instruction(mlir::Operation* op, const chip::Instruction& row);
  List of_signal(Pipe pipe, Use use) const;
  List of_queue(mlir::Operation* op);
  List of_entry(mlir::Value entry, Pipe pipe, Use use);
  bool is_long_product(mlir::Operation* op, const chip::Instruction& row) const;
  pto::Extents least_valid(mlir::Value tile) const;

  const Scalars& scalars_;
  const Surroundings& surroundings_;
  TileBytes tiles_;
  Windows windows_;
  std::vector<Window> written_tensors_;
  /// The operations that open a queue, pop from one, or give one a scale.
  llvm::SmallVector<mlir::Operation*> queue_ops_;
};

}  // namespace tw::ascend::sync
