// The functions of the high-level library that take a matrix. Each works on a private copy in f32.

#include "native/asc/stages.h"

namespace tw::compat::asc {
namespace {

using model::Function;
using model::Reduction;
using enum ElementType;

constexpr int64_t width = model::lanes_per_repeat(F32);
constexpr int64_t lane_bytes = size_of(F32);
constexpr int64_t max_rows = 4096;

// Beside the copy, which is at `staging`. Each has room for a block of each row.
constexpr int64_t room_bytes = max_rows * block_bytes;
const std::array<Address, 2> partials{more_staging, more_staging + room_bytes};
const Address row_blocks = more_staging + (2 * room_bytes);

/// Rows that start `pitch` elements apart.
struct Side {
  Address address;
  ElementType type = F32;
  int64_t pitch = 0;

  Strided strided() const { return {address, width * size_of(type), pitch * size_of(type)}; }
};

class Matrix {
 public:
  Matrix(Call& call, const Operand& src, Rows rows)
      : call_(call),
        rows_(rows),
        copy_{staging, F32, whole_units(rows.length, block_bytes / lane_bytes)},
        operation_(call.operation(Pipe::V)) {
    call.require_type(src.type);
    if (!is_float(src.type)) call.model_lacks("of a matrix of integers", "reduce each row");
    call.require_range("number of rows", rows.count, 1, max_rows);
    const int64_t room = call.core.capacity(Space::Ub) / size_of(src.type) / rows.count;
    call.require_range("row pitch", rows.pitch, 1, room);
    call.require_range("row length", rows.length, 1, rows.pitch);
    if (rows.count > 1 && rows.pitch * size_of(src.type) % block_bytes != 0) {
      call.model_lacks("of rows that are not whole blocks", "pad each to 32 bytes");
    }
    move(copy_, side_of(src, "src", rows.pitch), all());
  }

  Side reduce_rows(Reduction reduction) {
    Side from = copy_;
    int64_t length = rows_.length;
    size_t pass = 0;
    do {
      const int64_t left = units_for(length, width);
      const Side to{partials[pass++ % 2], F32, left == 1 ? 1 : whole_units(left, 8)};
      add(model::VectorReduce{reduction,
                              model::VectorReduce::Result::Value,
                              F32,
                              {to.address, lane_bytes, to.pitch * lane_bytes},
                              from.strided(),
                              Sweep::count(length, rows_.count)});
      from = to;
      length = left;
    } while (length > 1);
    return from;
  }

  /// Folds the other rows into the first.
  Side reduce_columns(Function function) {
    const Side first{copy_.address};
    const Side rest{copy_.address + (copy_.pitch * lane_bytes), F32, copy_.pitch};
    Sweep sweep = Sweep::count(rows_.length, rows_.count - 1);
    sweep.is_chained = true;
    if (rows_.count > 1) compute(function, first, rest.strided(), sweep);
    return first;
  }

  /// Takes a value for each row, and leaves it in each lane of that row's block of `shown` too.
  void combine(Function function, const Side& values, const Operand& shown, const char* role) {
    spread(row_blocks, values);
    compute(function, copy_, Strided{row_blocks, 0, block_bytes, 0}, all());
    if (shown.kind == Operand::Kind::Unset) return;
    const Side converted{row_blocks + room_bytes, shown.type};
    move(converted, values, Sweep::count(rows_.count));
    spread(call_.address_in(Space::Ub, shown, role), converted);
  }

  void apply(Function function) { compute(function, copy_, {}, all()); }
  void compute(Function function, const Side& side, const model::Input& b, const Sweep& sweep) {
    add(model::VectorOp{function, F32, side.strided(), side.strided(), b, sweep});
  }

  void store(const Operand& dst) { store(dst, copy_, all()); }
  void store(const Operand& dst, const Side& from, const Sweep& sweep) {
    move(side_of(dst, "dst", rows_.pitch), from, sweep);
    call_.sweep_of(first(0), width);
    call_.issue(operation_);
  }

 private:
  Sweep all() const { return Sweep::count(rows_.length, rows_.count); }
  Side side_of(const Operand& operand, const char* role, int64_t pitch) {
    return {call_.address_in(Space::Ub, operand, role), operand.type, pitch};
  }

  void add(const model::Instruction& instruction) {
    operation_.parts.push_back({instruction, !operation_.parts.empty()});
  }
  void spread(Address to, const Side& values) {
    add(model::VectorBroadcast{values.type, {to}, values.address, rows_.count});
  }

  /// The library has no copy to make of f32.
  void move(const Side& to, const Side& from, const Sweep& sweep) {
    if (to.type == from.type) {
      add(model::VectorOp{
          .to = to.strided(), .a = from.strided(), .sweep = sweep, .is_fused = true});
    } else {
      add(model::VectorConvert{to.type, from.type, model::Rounding::NearestEven, to.type == F16,
                               to.strided(), from.strided(), sweep});
    }
  }

  Call& call_;
  Rows rows_;
  Side copy_;
  Operation& operation_;
};

}  // namespace

void reduce_matrix(At at, AscendC::ReduceType type, const Operand& dst, const Operand& src,
                   Rows rows, bool is_by_column) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    constexpr Function functions[] = {Function::Add, Function::Max, Function::Min};
    Matrix matrix(call, src, rows);
    const Side values = is_by_column ? matrix.reduce_columns(functions[static_cast<size_t>(type)])
                                     : matrix.reduce_rows(reduction_of(type));
    const Sweep sweep = Sweep::count(is_by_column ? rows.length : rows.count);
    if (call.name == Name::Mean || call.name == Name::ReduceMean) {
      const auto terms = static_cast<float>(is_by_column ? rows.count : rows.length);
      matrix.compute(Function::Div, values, number(terms, F32), sweep);
    }
    matrix.store(dst, values, sweep);
  });
}

void softmax(At at, const Operand& dst, const Operand& sums, const Operand& maxima,
             const Operand& src, Rows rows) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    Matrix matrix(call, src, rows);
    matrix.combine(Function::Sub, matrix.reduce_rows(Reduction::Max), maxima, "the maxima");
    matrix.apply(Function::Exp);
    matrix.combine(Function::Div, matrix.reduce_rows(Reduction::Sum), sums, "the sums");
    matrix.store(dst);
  });
}

}  // namespace tw::compat::asc
