// Lowers sorting, a row at a time. The vector unit sorts stably from the largest down, with NaN
// first; so the other order is that of the reversed row, reversed.
//
//   keys = tgather row                     as f32, reversed if need be, and padded with -inf
//   tsort32, then tmrgsort until one run   records of a key and the index that it came from
//   indices = tgather records;  values = tgather row, indices
//
// Integers that f32 does not hold, rows too long for the records, and all on the 310P get a merge
// sort on the scalar unit.

#include "ascend/lowering.h"

namespace tw::ascend {
namespace {

using enum chip::Opcode;
using Position = llvm::ArrayRef<Value>;

/// The length of the runs that `tsort32` leaves, and how many runs one merge takes.
constexpr int64_t first_run = 32;
constexpr int64_t merge_ways = 4;
/// The vector unit's way takes about 40 bytes for each lane of a row.
constexpr int64_t max_vector_length = 2048;

/// A record is two lanes of f32. These tiles take no granule, as nothing converts them.
Value allocate_row(Lowering& to, mlir::Type element, int64_t lanes, llvm::StringRef name) {
  return to.allocate({element, {1, lanes}, {1, lanes}}, name);
}

Value part_of(Lowering& to, Value records, int64_t first, int64_t count) {
  return to.subview(records, to.index(0), to.index(2 * first), {1, 2 * count});
}

/// Merges each four runs of `run` records into one. The last may be short, or have fewer.
Value merge_runs(Lowering& to, Value records, int64_t count, int64_t run) {
  const mlir::Type f32 = to.ops().getF32Type();
  const Value merged = allocate_row(to, f32, 2 * count, "merged");
  const int64_t rest = count % (merge_ways * run);
  const int64_t whole = count - rest;
  if (whole > 0) {
    to.emit(TMrgSort, {part_of(to, records, 0, whole), to.number(to.ops().getI32Type(), 2 * run),
                       part_of(to, merged, 0, whole)});
  }
  Values operands;
  for (int64_t first = whole; first < count; first += run) {
    operands.push_back(part_of(to, records, first, std::min(run, count - first)));
  }
  if (operands.size() == 1) {
    to.copy(part_of(to, merged, whole, rest), operands.front());
  } else if (!operands.empty()) {
    const auto counts = mlir::VectorType::get({merge_ways}, to.ops().getI16Type());
    operands.append({allocate_row(to, f32, 2 * rest, "scratch"), part_of(to, merged, whole, rest),
                     to.constant(to.ops().getZeroAttr(counts))});
    to.emit(TMrgSort, operands, {{"exhausted", to.ops().getBoolAttr(false)}});
  }
  return merged;
}

void sort_rows(Lowering& to, tile::SortOp op) {
  const ElementType type = tile::element_type_of(op.getSource());
  const Extents matrix = matrix_of(tile::shape_of(op.getSource()));
  const int64_t count = round_up(matrix.cols, first_run);
  const mlir::Type i32 = to.ops().getI32Type();
  const mlir::Type f32 = to.ops().getF32Type();
  const auto real_part = [&](Value row) {
    return to.corner(row, to.index(1), to.index(matrix.cols));
  };

  // Where each key comes from, which is also the record that each result comes from.
  const Value origins = allocate_row(to, i32, count, "origins");
  const bool is_reversed = !op.getDescending();
  to.emit(TCi, {to.number(i32, is_reversed ? matrix.cols - 1 : 0), origins},
          {{"descending", to.ops().getBoolAttr(is_reversed)}});
  const Value doubled = allocate_row(to, i32, count, "doubled");
  const Value index_lanes = allocate_row(to, i32, count, "index_lanes");
  to.emit(TMulS, {origins, to.number(i32, 2), doubled});
  to.emit(TAddS, {doubled, to.number(i32, 1), index_lanes});

  const Value values = to.define(op.getValues());
  const Value indices = to.define(op.getIndices());
  to.for_each_position(to.index(matrix.rows), [&](Position at) {
    const auto row_of = [&](Value tile) {
      return to.subview(tile, at[0], to.index(0), {1, matrix.cols});
    };
    const Value row = row_of(to[op.getSource()]);
    const Value keys = allocate_row(to, f32, count, "keys");
    if (count > matrix.cols) {
      to.fill(keys, to.constant(to.ops().getF32FloatAttr(-std::numeric_limits<float>::infinity())));
    }
    to.emit(TGather,
            {convert(to, row, type, ElementType::F32), real_part(origins), real_part(keys)});
    Value records = allocate_row(to, f32, 2 * count, "records");
    to.emit(TSort32, {keys, to.bitcast(origins, to.exact_lane_type(ElementType::U32)), records});
    for (int64_t run = first_run; run < count; run *= merge_ways) {
      records = merge_runs(to, records, count, run);
    }
    const Value places = row_of(indices);
    to.emit(TGather, {to.bitcast(records, i32), real_part(index_lanes), places});
    to.emit(TGather, {row, places, row_of(values)});
  });
}

/// Whether `a` sorts above `b`.
Value is_above(Lowering& to, Value a, Value b, ElementType type) {
  using enum tile::Predicate;
  if (!is_float(type)) return compare_scalars(to, Gt, a, b, type);
  const Value is_number = compare_scalars(to, Eq, b, b, type);
  return to.both(is_number, to.negation(compare_scalars(to, Le, a, b, type)));
}

void sort_by_lanes(Lowering& to, tile::SortOp op) {
  const ElementType type = tile::element_type_of(op.getSource());
  const Values extents = to.indices(tile::shape_of(op.getSource()));
  const int64_t length = tile::shape_of(op.getSource())[op.getAxis()];
  const int64_t passes = llvm::Log2_64_Ceil(length);
  const mlir::Type i32 = to.ops().getI32Type();
  const Value values = to.define(op.getValues());
  const Value indices = to.define(op.getIndices());
  const Value one = to.index(1);
  const Value all = to.index(length);

  Values lines = extents;
  lines[op.getAxis()] = one;
  to.for_each_position(lines, [&](Position line) {
    const auto place = [&](Value index) {
      Values position(line);
      position[op.getAxis()] = index;
      return position;
    };
    const auto key = [&](Value index) {
      return to.get_lane(to[op.getSource()], extents, place(index));
    };
    // Two rows of indices: each pass reads one and writes the other.
    const Value order = to.allocate(i32, {2, length}, "order");
    const Values both_rows = {to.index(2), all};
    const auto get = [&](Value row, Value at) {
      return to.resize(to.get_lane(order, both_rows, {row, at}), to.ops().getIndexType());
    };
    const auto set = [&](Value row, Value at, Value index) {
      to.set_lane(order, both_rows, {row, at}, to.resize(index, i32));
    };
    to.for_each_position(all, [&](Position at) { set(to.index(0), at[0], at[0]); });
    to.for_each_position(to.index(passes), [&](Position pass) {
      const Value from = to.both(pass[0], one);
      const Value run = to.compute<mlir::arith::ShLIOp>(one, pass[0]);
      // The loop carries the place of the left run's next index, which fixes that of the right's.
      to.accumulate(all, to.index(0), [&](Value at, Value carried) {
        const Value start = to.both(at, to.mul(run, to.index(-2)));
        const Value middle = to.min(to.add(start, run), all);
        const Value end = to.min(to.add(middle, run), all);
        const Value left = to.select(to.equal(at, start), start, carried);
        const Value right = to.add(middle, to.sub(at, left));
        const Value a = get(from, to.min(left, to.index(length - 1)));
        const Value b = get(from, to.min(right, to.index(length - 1)));
        Values keys = {key(a), key(b)};
        if (op.getDescending()) std::swap(keys[0], keys[1]);
        const Value left_is_spent = to.at_most(middle, left);
        const Value right_is_first = to.either(left_is_spent, is_above(to, keys[0], keys[1], type));
        const Value takes_right = to.both(to.less(right, end), right_is_first);
        set(to.sub(one, from), at, to.select(takes_right, b, a));
        return to.select(takes_right, left, to.add(left, one));
      });
    });
    to.for_each_position(all, [&](Position at) {
      const Value index = get(to.index(passes % 2), at[0]);
      to.set_lane(values, extents, place(at[0]), key(index));
      to.set_lane(indices, extents, place(at[0]), to.resize(index, i32));
    });
  });
}

}  // namespace

/// Legalization has moved the axis last, and widened bytes, for the types that f32 holds.
void lower(Lowering& to, tile::SortOp op) {
  const ElementType type = tile::element_type_of(op.getSource());
  const int64_t length = tile::shape_of(op.getSource())[op.getAxis()];
  if (length == 1) {
    to.bind(op.getValues(), to[op.getSource()]);
    to.fill(to.define(op.getIndices()), to.number(to.ops().getI32Type(), 0));
  } else if ((is_float(type) || type == ElementType::I16) && length <= max_vector_length &&
             to.has(TSort32, ElementType::F32)) {
    sort_rows(to, op);
  } else {
    sort_by_lanes(to, op);
  }
}

}  // namespace tw::ascend
