// Copies of whole blocks of 32 bytes, and how the 310P, which has no others, finishes ragged rows.
//
// src/model/tiles/whole_blocks.h explains the steps, and takes the same ones. Nothing is staged
// unless a row turns out to be ragged when the kernel runs.

#include "ascend/emit/asc/cube.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers block_helpers = R"(
// Copies `count` runs of whole blocks. Unless the gaps between them are too, they go one at a time.
template <class T, class Dst, class Src>
__aicore__ inline void CopyRuns(const Dst& dst, int64_t dst_pitch, const Src& src, int64_t src_pitch,
                                int32_t count, int32_t length) {
  constexpr int32_t block = 32 / sizeof(T);
  const uint64_t dst_gap = dst_pitch - length, src_gap = src_pitch - length;
  const bool fit = (dst_gap | src_gap) % block == 0 && (dst_gap | src_gap) / block <= 65535;
  const int32_t step = fit ? 4095 : 1;
  for (int32_t run = 0; run < count && length > 0; run += step) {
    DataCopy(dst[run * dst_pitch], src[run * src_pitch],
             DataCopyParams(Least(step, count - run), length / block, fit ? src_gap / block : 0,
                            fit ? dst_gap / block : 0));
  }
}

// The scalar unit's cache does not follow what copies and other cores write.
template <class T>
__aicore__ inline void FlushCache(const GlobalTensor<T>& any) {
  GlobalTensor<uint64_t> words;
  words.SetGlobalBuffer((__gm__ uint64_t*)any.GetPhyAddr());
  DataCacheCleanAndInvalid<uint64_t, CacheLine::ENTIRE_DATA_CACHE>(words);
}

// The scalar unit reads what is left of each row after its whole blocks.
template <class T>
__aicore__ inline void LoadRagged(const Rows<T>& dst, const GlobalTensor<T>& src, int64_t stride,
                                  int32_t rows, int32_t cols, bool pads = false, T pad = T()) {
  constexpr int32_t block = 32 / sizeof(T);
  const int32_t whole = cols / block * block;
  CopyRuns<T>(dst.first, dst.pitch, src, stride, rows, whole);
  if (rows <= 0 || cols <= whole) return;
  PipeBarrier<PIPE_ALL>();
  FlushCache(src);
  for (int32_t row = 0; row < rows; ++row) {
    for (int32_t col = whole; col < (pads ? whole + block : cols); ++col) {
      dst.first.SetValue(row * dst.pitch + col, col < cols ? src.GetValue(row * stride + col) : pad);
    }
  }
  PipeBarrier<PIPE_ALL>();
}

// Stores rows from `start` on in a view of `span` elements. The end of a ragged row is staged in the
// last 8 KiB of UB, as a block that overlaps the row's others. A row of less than a block is added,
// as its difference from the old one, with zeros around it. If that block cannot lie inside the view,
// the scalar unit stores the lanes, unless another core may be storing to their cache line: then up
// to 31 bytes past the view get zeros added, and must exist.
template <class T, bool adds = false>
struct RaggedStore {
  static constexpr int32_t block = 32 / sizeof(T), batch = 256;
  GlobalTensor<T> view;
  int64_t span, start, stride;
  Rows<T> src;
  int32_t rows, cols;
  bool is_only_output;
  T nothing;  // To add it changes no value.
  __aicore__ inline void Run() {
    CopyRuns<T>(view[start], stride, src.first, src.pitch, rows, cols / block * block);
    if (rows <= 0 || cols <= 0 || cols % block == 0) return;
    const LocalTensor<T> stage(TPosition::VECCALC, 248 * 1024, batch * block);
    const int32_t step = stride < cols && stride > -cols ? 1 : batch;
    const bool is_alone = GetBlockNum() == 1 || (!adds && is_only_output && rows * cols == span);
    PipeBarrier<PIPE_ALL>();
    if (is_alone && (LeavesView(start) || LeavesView(start + (rows - 1) * stride))) return StoreLanes();
    for (int32_t first = 0; first < rows; first += step) {
      const int32_t count = Least(step, rows - first);
      FlushCache(view);
      for (int32_t i = 0; i < count; ++i) Stage(stage[i * block], first + i);
      PipeBarrier<PIPE_ALL>();
      for (int32_t i = 0; i < count; ++i) Send(stage[i * block], first + i);
      PipeBarrier<PIPE_ALL>();
    }
  }
  // Where a row's last block starts, from the row's start.
  __aicore__ inline int32_t LastBlock(int64_t at) const {
    if (cols > block) return cols - block;
    int64_t first = span - block < at ? span - block : at;
    if (first < 0) first = at < 0 ? at : 0;
    if (first < at + cols - block) first = at + cols - block;
    const bool is_odd = sizeof(T) == 1 && (reinterpret_cast<uint64_t>(view.GetPhyAddr()) + first) % 2 != 0;
    return first - at + (!is_odd ? 0 : first > at + cols - block ? -1 : 1);
  }
  __aicore__ inline bool LeavesView(int64_t at) const {
    return cols < block && (at + LastBlock(at) < 0 || at + LastBlock(at) + block > span);
  }
  __aicore__ inline void StoreLanes() {
    FlushCache(view);
    for (int32_t row = 0; row < rows; ++row) {
      for (int32_t col = 0; col < cols; ++col) {
        const int64_t at = start + row * stride + col;
        T lane = src.At(row).GetValue(col);
        if constexpr (adds && IsSameType<T, half>::value) {
          lane = half(float(view.GetValue(at)) + float(lane));
        } else if constexpr (adds) {
          lane = T(view.GetValue(at) + lane);
        }
        view.SetValue(at, lane);
      }
    }
    FlushCache(view);
    PipeBarrier<PIPE_ALL>();
  }
  __aicore__ inline void Stage(const LocalTensor<T>& stage, int32_t row) {
    const int64_t at = start + row * stride;
    const LocalTensor<T> lanes = src.At(row);
    const int32_t first = LastBlock(at);
    if (adds || cols > block) {
      for (int32_t col = first; col < first + block; ++col) {
        const bool is_due = !adds || (col >= cols / block * block && col < cols);
        stage.SetValue(col - first, is_due ? lanes.GetValue(col) : nothing);
      }
    } else {
      StageChanges(stage.template ReinterpretCast<uint16_t>(),
                   lanes.template ReinterpretCast<uint8_t>(), at, first * int32_t(sizeof(T)));
    }
  }
  __aicore__ inline void StageChanges(const LocalTensor<uint16_t>& stage,
                                      const LocalTensor<uint8_t>& wanted, int64_t at, int32_t first) {
    GlobalTensor<uint8_t> old;
    old.SetGlobalBuffer((__gm__ uint8_t*)(view.GetPhyAddr() + at));
    for (int32_t word = 0; word < 16; ++word) {
      int32_t change = 0;
      for (int32_t byte = first + 2 * word + 1; byte >= first + 2 * word; --byte) {
        const bool is_inside = byte >= 0 && byte < cols * int32_t(sizeof(T));
        change = change * 256 + (is_inside ? wanted.GetValue(byte) - old.GetValue(byte) : 0);
      }
      stage.SetValue(word, uint16_t(change));
    }
  }
  __aicore__ inline void Send(const LocalTensor<T>& stage, int32_t row) {
    const int64_t at = start + row * stride;
    const int32_t first = LastBlock(at);
    if (adds || cols > block) return DataCopy(view[at + first], stage, block);
    GlobalTensor<int16_t> words;
    words.SetGlobalBuffer((__gm__ int16_t*)(view.GetPhyAddr() + at + first));
    SetAtomicAdd<int16_t>();
    DataCopy(words, stage.template ReinterpretCast<int16_t>(), 16);
    SetAtomicNone();
  }
};

// Stores or adds rows that may end inside a block, from `start` on in a view of `span` elements.
template <bool adds, class T>
__aicore__ inline void StoreRagged(const GlobalTensor<T>& view, int64_t span, int64_t start,
                                   int64_t stride, const Rows<T>& src, int32_t rows, int32_t cols,
                                   bool is_only_output, T nothing = T()) {
  RaggedStore<T, adds>{view, span, start, stride, src, rows, cols, is_only_output, nothing}.Run();
}
)";

namespace {

/// The most blocks that a copy skips between two runs.
constexpr int64_t max_gap = 65535;

/// In blocks, if it is known and one copy can have it.
std::optional<int64_t> gap_of(const Expr& pitch, const Expr& length, int64_t block) {
  if (!pitch.constant() || !length.constant()) return std::nullopt;
  const int64_t gap = pitch.range.low - length.range.low;
  if (gap < 0 || gap % block != 0 || gap / block > max_gap) return std::nullopt;
  return gap / block;
}

/// Whether the window's view is a whole parameter, and the file writes global memory through no
/// other.
bool is_only_output(const File& file, mlir::Value window) {
  const auto view_of = [](mlir::Value value) {
    while (auto part = value.getDefiningOp<pto::PartitionViewOp>()) value = part.getSource();
    return value.getDefiningOp<pto::MakeTensorViewOp>();
  };
  pto::MakeTensorViewOp view = view_of(window);
  if (!view || !llvm::isa<mlir::BlockArgument>(view.getPointer()) ||
      !llvm::isa<mlir::func::FuncOp>(view.getPointer().getParentBlock()->getParentOp())) {
    return false;
  }
  const auto visit = [&](mlir::Operation* op) {
    const auto writes_another = [&](mlir::OpOperand& operand) {
      return !llvm::isa<pto::TileBufType>(operand.get().getType()) &&
             pto::role_of(operand) != chip::Role::Read && view_of(operand.get()) != view;
    };
    const bool may_write = pto::instruction_of(op) != nullptr
                               ? llvm::any_of(op->getOpOperands(), writes_another)
                               : llvm::isa<pto::StoreScalarOp, mlir::func::CallOp>(op);
    return may_write ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return !mlir::ModuleOp(file.module).walk(visit).wasInterrupted();
}

}  // namespace

void copy_runs(Emitter& to, const Runs& runs) {
  const auto& [element, dst, dst_pitch, src, src_pitch, count, length] = runs;
  const int64_t block = 8 * chip::block_bytes / width_of(element);
  const std::optional<int64_t> dst_gap = gap_of(dst_pitch, length, block);
  const std::optional<int64_t> src_gap = gap_of(src_pitch, length, block);
  std::string shape;
  if (count.range.high <= 1 || (dst_gap == 0 && src_gap == 0)) {
    shape = (count.range.high <= 1 ? length : exact(count, '*', length)).text;
  } else if (dst_gap && src_gap && count.range.high <= chip::max_transfer_rows) {
    shape = cat("DataCopyParams(", count.text, ", ", quotient(length, block).text, ", ", *src_gap,
                ", ", *dst_gap, ")");
  } else {
    to.invoke("tiles::CopyRuns",
              {dst, dst_pitch.text, src, src_pitch.text, count.text, length.text},
              {element_text(element)});
    return;
  }
  unless_empty(to, {count, length}, [&] { to.invoke("DataCopy", {runs.dst, runs.src, shape}); });
}

void transfer_whole_blocks(Emitter& to, const Transfer& transfer) {
  const Matrix& local = transfer.local;
  if (local.cols.constant() && !is_known_ragged(local.cols, local.lanes_per_block())) {
    Runs runs{local.element, local.tensor, literal(local.pitch), transfer.global, transfer.stride,
              local.rows,    local.cols};
    if (transfer.stores) {
      std::swap(runs.dst, runs.src);
      std::swap(runs.dst_pitch, runs.src_pitch);
    }
    return copy_runs(to, runs);
  }
  const std::string type = element_text(local.element);
  if (!transfer.stores) {
    std::vector arguments = {local.text(), transfer.global, transfer.stride.text, local.rows.text,
                             local.cols.text};
    if (!transfer.pad.empty()) llvm::append_values(arguments, "true", transfer.pad);
    return to.invoke("tiles::LoadRagged", arguments, {type});
  }
  View view = transfer.window;
  const Expr start = std::exchange(view.offset, literal(0));
  std::vector arguments = {global_tensor(to, view), view.span().text, start.text,
                           transfer.stride.text,    local.text(),     local.rows.text,
                           local.cols.text};
  arguments.emplace_back(is_only_output(to.file, transfer.op->getOperand(1)) ? "true" : "false");
  const auto atomic = transfer.op->getAttrOfType<pto::AtomicAttr>("atomicType");
  const bool adds = atomic && atomic.getValue() == pto::Atomic::Add;
  // Adding -0 changes no float, not even the sign of a zero.
  if (adds && local.element.isFloat()) arguments.push_back(type + "(-0.0f)");
  to.invoke("tiles::StoreRagged", arguments, {adds ? "true" : "false", type});
}

}  // namespace tw::ascend::emit::asc
