// Loads and stores between global memory and UB.
//
// The tile's layout says which of the window's last two axes runs along its lines. The other counts
// lines, and each index of the axes before them is a copy of its own.

#include "ascend/emit/asc/cube.h"
#include "ir/pto/atomic_extreme.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers transfer_helpers = R"(
// How many rows one copy can take: its gap is unsigned, and has 32 bits.
__aicore__ inline int32_t RowsAtOnce(int64_t gap) { return gap >= 0 && gap <= 0xFFFFFFFF ? 4095 : 1; }

template <class T>
__aicore__ inline void LoadRows(const Rows<T>& dst, const GlobalTensor<T>& src, int64_t stride,
                                int32_t rows, int32_t cols, const DataCopyPadExtParams<T>& pad = {}) {
  const int64_t bytes = cols * sizeof(T), gap = stride * int64_t(sizeof(T)) - bytes;
  for (int32_t row = 0; row < rows && cols > 0; row += RowsAtOnce(gap)) {
    const int32_t count = Least(RowsAtOnce(gap), rows - row);
    const DataCopyExtParams shape(count, bytes, count > 1 ? gap : 0,
                                  count > 1 ? dst.Blocks() - UnitsFor(bytes, 32) : 0, 0);
    DataCopyPad(dst.At(row), src[row * stride], shape, pad);
  }
}

template <class T>
__aicore__ inline void StoreRows(const GlobalTensor<T>& dst, int64_t stride, const Rows<T>& src,
                                 int32_t rows, int32_t cols) {
  const int64_t bytes = cols * sizeof(T), gap = stride * int64_t(sizeof(T)) - bytes;
  for (int32_t row = 0; row < rows && cols > 0; row += RowsAtOnce(gap)) {
    const int32_t count = Least(RowsAtOnce(gap), rows - row);
    const DataCopyExtParams shape(count, bytes, count > 1 ? src.Blocks() - UnitsFor(bytes, 32) : 0,
                                  count > 1 ? gap : 0, 0);
    if (row > 0 && gap < 0) PipeBarrier<PIPE_MTE3>();
    DataCopyPad(dst[row * stride], src.At(row), shape);
  }
}

// Completes the last block of each row.
template <class T>
__aicore__ inline DataCopyPadExtParams<T> PadWith(T value, int32_t cols) {
  return DataCopyPadExtParams<T>(true, 0, -cols & (32 / sizeof(T) - 1), value);
}
)";

namespace {

void for_each_slab(Emitter& to, View window, size_t axis, const Expr& slab,
                   llvm::function_ref<void(const View&, const Expr&)> visit) {
  if (axis + 2 == View::rank) return visit(window, slab);
  const Expr start = window.offset;
  for_each(to, window.sizes[axis], 1, "slab", [&](const Expr& index) {
    window.offset = exact(start, '+', exact(index, '*', window.strides[axis]));
    for_each_slab(to, window, axis + 1, exact(exact(slab, '*', window.sizes[axis]), '+', index),
                  visit);
  });
}

}  // namespace

void for_each_slab(Emitter& to, const View& window,
                   llvm::function_ref<void(const View&, const Expr&)> visit) {
  for_each_slab(to, window, 0, literal(0), visit);
}

void transfer_lines(Emitter& to, const Transfer& transfer) {
  if (to.file.chip.family() == chip::Family::Ascend310P) return transfer_whole_blocks(to, transfer);
  const auto& [op, stores, local, global, stride, pad, window] = transfer;
  const int64_t size = local.lane_bytes();
  const std::string type = element_text(local.element);
  const std::optional<int64_t> cols = local.cols.constant();
  const bool has_whole_blocks = cols && *cols * size % chip::block_bytes == 0;
  const std::string padding = pad.empty() || has_whole_blocks
                                  ? ""
                                  : cat("tiles::PadWith(", pad, ", ", local.cols.text, ")");
  std::vector<std::string> arguments = {local.tensor, global};
  if (stores) std::swap(arguments[0], arguments[1]);

  const bool is_one_line = local.rows.range.high <= 1;
  const std::optional<int64_t> pitch = stride.constant();
  if (has_whole_blocks && (is_one_line || (pitch == cols && local.pitch == cols))) {
    arguments.push_back(exact(local.rows, '*', local.cols).text);
    unless_empty(to, {local.rows, local.cols}, [&] { to.invoke("DataCopy", arguments); });
    return;
  }
  const bool has_fixed_gaps = cols && pitch && *pitch >= *cols && *pitch <= UINT32_MAX / size &&
                              local.rows.range.high <= chip::max_transfer_rows;
  if (is_one_line || has_fixed_gaps) {
    std::array<int64_t, 2> gaps{};
    if (!is_one_line)
      gaps = {(*pitch - *cols) * size, (local.pitch - *cols) * size / chip::block_bytes};
    if (stores) std::swap(gaps[0], gaps[1]);
    arguments.push_back(cat("DataCopyExtParams(", is_one_line ? "1" : local.rows.text, ", ",
                            exact(local.cols, '*', literal(size)).text, ", ", gaps[0], ", ",
                            gaps[1], ", 0)"));
    if (!stores)
      arguments.push_back(padding.empty() ? "DataCopyPadExtParams<" + type + ">()" : padding);
    unless_empty(to, {local.rows, local.cols}, [&] { to.invoke("DataCopyPad", arguments); });
    return;
  }
  arguments = stores ? std::vector{global, stride.text, local.text()}
                     : std::vector{local.text(), global, stride.text};
  llvm::append_values(arguments, local.rows.text, local.cols.text);
  if (!padding.empty()) arguments.push_back(padding);
  to.invoke(stores ? "tiles::StoreRows" : "tiles::LoadRows", arguments, {type});
}

void transfer_tile(Emitter& to, mlir::Operation* op, const Tile& tile, const View& window,
                   bool stores) {
  if (tile.spec.box_order != pto::BoxOrder::None || window.layout == pto::Layout::Nz) {
    refuse(op->getLoc(), op->getName().stripDialect().str() + " of a boxed tile in UB");
  }
  const Matrix all = matrix_of(tile);
  const bool lines_are_rows = tile.spec.order == pto::BlockOrder::RowMajor;
  const Expr& lines = window.sizes[lines_are_rows ? 3 : 4];
  const Expr& lane_stride = window.strides[lines_are_rows ? 4 : 3];
  if (lane_stride.constant() && !lane_stride.is(1) && all.cols.range.high > 1) {
    refuse(op->getLoc(), "a transfer whose lanes lie apart in global memory",
           "give the tile the layout of the window");
  }
  const bool is_one_slab = std::ranges::all_of(std::span(window.sizes).first(3),
                                               [](const Expr& size) { return size.is(1); });
  const Atomics atomics(to, op);
  for_each_slab(to, window, [&](const View& slab, const Expr& number) {
    const Expr first = exact(number, '*', lines);
    // A load fills as many lines as the window has, and a store reads only valid ones.
    Expr count =
        least(lines, literal(lines_are_rows ? tile.spec.shape.rows : tile.spec.shape.cols));
    if (stores) count = least(lines, exact(all.rows, '-', first));
    if (is_one_slab && !lines.constant()) count = all.rows;
    const std::string pad = stores || tile.spec.pad == pto::Pad::Null ? "" : pad_of(tile.spec).text;
    transfer_lines(to,
                   {op, stores, all.part(first, literal(0), count, all.cols).as(window.element),
                    global_tensor(to, slab), window.strides[lines_are_rows ? 3 : 4], pad, slab});
  });
}

std::string global_tensor(Emitter& to, const View& view) {
  std::string name = to.global_tensors.lookup(view.pointer.text);
  if (name.empty()) {
    name =
        to.names.variable(view.pointer.binding == Binding::Word ? view.pointer.text + "_gm" : "gm");
    to.lines.add("GlobalTensor<" + element_text(view.element) + "> " + name + ";", name);
    to.lines.add(name + ".SetGlobalBuffer(" + view.pointer.text + ");", name);
  }
  return advanced(name, view.offset);
}

Atomics::Atomics(Emitter& to, mlir::Operation* op) : to_(to) {
  const auto sum = op->getAttrOfType<pto::AtomicAttr>("atomicType");
  const std::optional<pto::ScatterAtomic> extreme = pto::atomic_extreme_of(op);
  is_set_ = extreme || (sum && sum.getValue() == pto::Atomic::Add);
  if (!is_set_) return;
  const char* kind = extreme == pto::ScatterAtomic::Max ? "Max" : "Min";
  to.invoke(cat("SetAtomic", extreme ? kind : "Add"), {},
            {element_text(pto::element_of(op->getOperands().back().getType()))});
}

Atomics::~Atomics() {
  if (is_set_) to_.invoke("SetAtomicNone", {});
}

bool emit_transfer(Emitter& to, mlir::Operation* op) {
  using enum chip::Opcode;
  const chip::Instruction* row = pto::instruction_of(op);
  if (row == nullptr || (row->opcode != TLoad && row->opcode != TStore)) return false;
  const bool stores = row->opcode == TStore;
  if (pto::spec_of(op->getOperand(stores ? 0 : 1)).memory != pto::Memory::Vec) return false;
  transfer_tile(to, op, to.tile(op->getOperand(stores ? 0 : 1)),
                to.view(op->getOperand(stores ? 1 : 0)), stores);
  return true;
}

}  // namespace tw::ascend::emit::asc
