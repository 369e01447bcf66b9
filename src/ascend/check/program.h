// What one core does in a kernel, reduced to what the verifiers need.
//
// Calls are inlined. Scalar arithmetic is a graph of expressions, which are computed only when a
// step asks for them. A tile or a view is a tuple of expressions. What depends on the path, such as
// the result of a branch, is a variable.
#pragma once

#include <string>

#include "ascend/check/terms.h"
#include "ir/pto/types.h"
#include "tilewright/error.h"

namespace tw::ascend::checking {

using chip::Pipe;
using ExprId = int32_t;

struct Expr {
  enum class Op : uint8_t {
    Constant,  ///< `value`.
    Input,     ///< Number `value` of the program's inputs.
    Unknown,   ///< Data, or the result of an operation on floats.
    Variable,  ///< Its operands are all that it is ever assigned.
    Load,      ///< (tensor, byte offset)
    Select,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    FloorDiv,
    CeilDiv,
    DivUnsigned,
    RemUnsigned,
    Min,
    Max,
    MinUnsigned,
    MaxUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    Less,
    LessUnsigned,
    Truncate,    ///< To `width`.
    ZeroExtend,  ///< From `width`.
  };

  Op op = Op::Constant;
  /// Of the operands, in bits. A value of one bit is 0 or 1, and any other is signed.
  int width = 64;
  int64_t value = 0;
  llvm::SmallVector<ExprId, 2> operands;
  /// Where it is defined, and the last position that needs it: 0 if none does.
  int position = 0;
  int last_use = 0;
  /// Not 0 if it decides an address, a flag or a branch. Above 1, its remainder by that does.
  int64_t period = 0;

  /// Of the result, in bits.
  int result_width() const {
    if (op >= Op::Equal && op <= Op::LessUnsigned) return 1;
    return op == Op::ZeroExtend ? 64 : width;
  }
};

/// The result for constants. Nothing if it divides by zero.
std::optional<int64_t> fold(Expr::Op op, int width, int64_t lhs, int64_t rhs);

using Tuple = llvm::SmallVector<ExprId, 8>;

/// `Storage` gives the strides. `Home` and `HomeBytes` are the buffer that it is a part of.
enum TilePart : uint8_t { Address, Rows, Cols, StorageRows, StorageCols, Home, HomeBytes, Owner };
/// A pointer has the first two. A view or a window then has four parts for each axis.
enum ViewPart : uint8_t { Tensor, Base, FirstAxis };
enum AxisPart : uint8_t { Offset, Size, Stride, Extent, AxisParts };

/// Tensors are numbered by their parameter. These two have none.
inline constexpr int64_t any_tensor = -1;
inline constexpr int64_t queue_slots = -2;
/// The owner of the bytes that the library takes when an instruction has no scratch tile.
inline constexpr int64_t hidden_scratch = -1;

enum class Use : uint8_t { Read, Write, Atomic };

/// How an operand may share bytes with the instruction's result.
enum class Sharing : uint8_t {
  Freely,
  Never,
  Disputed,
  SameLanes,
  SameAddress,
  SameAddressIfOneRow,
  /// At the same address, if the result's rows are no further apart.
  StaysBehind,
};

struct Rectangle {
  ExprId row = 0;
  ExprId col = 0;
  ExprId rows = 0;
  ExprId cols = 0;
};

struct Operand {
  mlir::Value value;
  Use use = Use::Read;
  Tuple parts;
  /// For a tile. For global memory, only the element is set.
  pto::TileSpec spec;
  bool is_global = false;
  bool is_scratch = false;

  /// A load completes the last block of each row.
  bool fills_blocks = false;
  bool needs_alignment = false;
  /// The lanes that it may touch, and those that it surely does. Of a window it surely touches
  /// `sure.rows` times `sure.cols` elements.
  Rectangle possible;
  Rectangle sure;
  Sharing sharing = Sharing::Freely;
};

struct Step;
using Block = std::vector<Step>;

struct Step {
  enum class Kind : uint8_t {
    Assign,    ///< `variables` = `values`, all at once.
    Pin,       ///< The same for one, with a path for each value if there are only a few.
    Allocate,  ///< (address) of the buffer `owner`.
    Require,   ///< (condition), without which the run is out of bounds.
    Work,      ///< (bytes of a product, if it is one)
    SetFlag,   ///< (id)
    WaitFlag,  ///< (id)
    Barrier,
    Signal,  ///< To another core.
    Await,
    Trap,
    If,    ///< (condition), `first` and `second`.
    Loop,  ///< `first`, (condition, step), `second`. It assigns `variables`, and first its trip.
  };

  Kind kind;
  mlir::Operation* op = nullptr;
  /// Positions grow along the text. A step's own blocks lie before its `end`.
  int position = 0;
  int end = 0;
  Pipe pipe = Pipe::S;
  /// The other end of a flag.
  Pipe peer = Pipe::S;
  int64_t owner = 0;
  /// For a loop with constant bounds.
  std::optional<int64_t> trips;
  llvm::SmallVector<ExprId, 2> variables;
  llvm::SmallVector<ExprId, 2> values;
  /// The result comes last.
  std::vector<Operand> operands;
  Block first;
  Block second;
};

/// A scalar that the launch chooses.
struct Input {
  enum class Kind : uint8_t { Parameter, Block, Blocks, Subblock };

  Kind kind;
  std::string name;
  Interval range;
  int width = 64;
};

/// A tile's or a queue's bytes.
struct Buffer {
  mlir::Value value;
  pto::Memory memory;
  int64_t bytes;
  /// Nobody meant it to share bytes with another that is in use.
  bool is_planned = false;
  /// A branch or a loop hands it on, so it may outlive its name.
  bool escapes = false;
  int position = 0;
  int last_use = 0;
};

enum class Core : uint8_t { Vector, Cube, Whole };

struct Program {
  mlir::Operation* function = nullptr;
  Core core = Core::Vector;
  /// Expression 0 is the constant 0.
  std::vector<Expr> exprs;
  std::vector<Input> inputs;
  std::vector<Buffer> buffers;
  /// By tensor.
  std::vector<mlir::Value> pointers;
  std::vector<bool> is_written;
  Block body;
  int end = 0;
  /// The first operation that involves another core.
  mlir::Operation* cross_core = nullptr;
};

/// Fills in each `last_use` and `period`.
void find_uses(Program& program);

/// "%a".
std::string name_of(mlir::Value value);

}  // namespace tw::ascend::checking
