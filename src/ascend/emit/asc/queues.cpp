// The queues between a block's cube core and its vector cores, as rings of slots and two flags for
// each direction. A ring is in global memory or, on the 950, in its consumer's own buffer.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/emit/asc/cube.h"
#include "ir/pto/queues.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers queue_helpers = R"(
// One core's end of the rings between a cube core and its vector cores. A ring's first flag says
// that a slot is full, and its second that a period of slots is free again. On the 950 the cube core
// tells the vector cores apart, and `both` says that the second takes part.
template <int32_t slots, uint8_t mode, pipe_t fills, pipe_t empties>
struct Queue {
  static constexpr int32_t period = slots <= 2 ? slots : slots / 2;
  uint16_t out_flag, in_flag;
  int64_t pushed = 0, popped = 0, credits = 0;
  bool has_pushed_to_both = false;
  __aicore__ inline Queue(uint16_t out, uint16_t in) : out_flag(out), in_flag(in) {}
  // A flag that is left up would mislead the next kernel.
  __aicore__ inline ~Queue() {
    for (; credits < pushed / period; ++credits) Await<fills>(out_flag + 1, has_pushed_to_both);
  }
  __aicore__ inline int64_t Claim(bool both = false) {
    if (pushed >= slots && pushed % period == 0) {
      Await<fills>(out_flag + 1, both);
      ++credits;
    }
    return pushed++ % slots;
  }
  __aicore__ inline void Push(bool both = false) {
    Signal<fills>(out_flag, both);
    has_pushed_to_both = both;
  }
  __aicore__ inline int64_t Pop(bool both = false) {
    Await<empties>(in_flag, both);
    return popped++;
  }
  __aicore__ inline void Free(bool both = false) {
    if (popped % period == 0) Signal<empties>(in_flag + 1, both);
  }
  template <pipe_t pipe>
  __aicore__ inline void Signal(uint16_t flag, bool both) {
    CrossCoreSetFlag<mode, pipe>(flag);
    if (both) CrossCoreSetFlag<mode, pipe>(flag + 16);
  }
  template <pipe_t pipe>
  __aicore__ inline void Await(uint16_t flag, bool both) {
    CrossCoreWaitFlag<mode, pipe>(flag);
    if (both) CrossCoreWaitFlag<mode, pipe>(flag + 16);
  }
};
)";

namespace {

/// As the `split` attribute numbers them. In the odd ones, the first core has one line more.
enum Split : uint8_t { None, UpDown, LeftRight, UpDownOdd, LeftRightOdd };

template <class Op>
void open_queue(Emitter& to, Op op) {
  const bool is_cube = pto::owner_of_queue(op) == pto::KernelKind::Cube;
  const Channel channel = channel_of(to, op, op.getId(), op.getDirMask());
  if (op.getAccPushEpilogueAttr()) refuse(op.getLoc(), "acc_push_epilogue");
  const bool goes_both_ways = op.getDirMask() == pto::both_ways;
  QueueEnd end{to.names.variable("queue")};
  QueueEnd::Slots& slots = end.slots;
  slots.bytes = op.getSlotSize();
  slots.count = pto::slot_count(op);
  slots.first_to_cube = goes_both_ways ? slots.count : 0;
  if (op.getC2vConsumerBuf()) slots.vector_buffer = to[op.getC2vConsumerBuf()];
  if (op.getV2cConsumerBuf()) slots.cube_buffer = to[op.getV2cConsumerBuf()];

  const auto as_bytes = [](const Expr& pointer) {
    return call("reinterpret_cast<__gm__ uint8_t*>", pointer);
  };
  if (const mlir::Value tensor = op.getGmSlotTensor()) {
    end.ring = to.view(tensor);
    slots.global = as_bytes(end.ring->start());
  } else if (!to.file.is_a5() && op.getGmSlotBuffer()) {
    slots.global = as_bytes(to[op.getGmSlotBuffer()]);
  } else if (!to.file.is_a5()) {
    const Expr block = widened(infix(call("GetBlockIdx", {}), "/", call("GetTaskRatio", {})));
    const Expr start = exact(block, '*', literal(to.file.workspace_bytes));
    slots.global = infix(to.workspace, "+", exact(start, '+', literal(channel.workspace_offset)));
  }
  slots.local_count = slots.global ? op.getLocalSlotNum().value_or(slots.count) : slots.count;
  if (slots.global) {
    const std::string name = to.names.variable(end.name + "_slots");
    to.lines.add("__gm__ uint8_t* const " + name + " = " + slots.global->text + ";", name);
    slots.global = Expr{name};
  }

  const char* local_reader = is_cube ? "PIPE_MTE1" : "PIPE_V";
  const int64_t to_vector = channel.first_flag;
  const int64_t to_cube = to_vector + (goes_both_ways ? 2 : 0);
  to.invoke(cat("tiles::Queue<", slots.count, ", ", to.file.is_a5() ? 4 : 2, ", ",
                is_cube ? "PIPE_FIX" : "PIPE_MTE3", ", ", slots.global ? "PIPE_MTE2" : local_reader,
                "> ", end.name),
            {cat(is_cube ? to_vector : to_cube), cat(is_cube ? to_cube : to_vector)});
  to.queue_ends[{op.getId(), is_cube}] = end;
}

/// One operation on a core's end of a queue.
class Use {
 public:
  template <class Op>
  Use(Emitter& to, Op op)
      : to_(to),
        op_(op),
        end_(queue_end(to, op, op.getId())),
        split_(static_cast<Split>(op.getSplit())) {
    if constexpr (requires { op.getSubblock(); }) {
      if (op.getSubblock()) second_ = to[op.getSubblock()];
    }
  }

  void push(mlir::Value entry) {
    if (llvm::isa<pto::TileBufType>(entry.getType())) {
      const Expr slot = take("Claim", "slot");
      if (end_.slots.global) {
        push_global(entry, slot);
      } else {
        push_local(entry, slot);
      }
    }
    to_.lines.add(method("Push") + ";");
  }

  void pop(mlir::Value result, mlir::Value rows, mlir::Value cols) {
    const Expr entry = take("Pop", "entry");
    if (llvm::isa<pto::ViewType>(result.getType())) {
      return lend(result, wrap(entry, end_.slots.count), /*produces=*/false);
    }
    const pto::TileSpec spec = pto::spec_of(result);
    const Tile tile = to_.file.language.place_tile(
        to_, result, spec, rows ? to_[rows] : literal(spec.shape.rows),
        cols ? to_[cols] : literal(spec.shape.cols),
        Origin{.offset = local_slot(is_cube_, wrap(entry, end_.slots.local_count))});
    to_.bind(result, tile);
    if (!end_.slots.global) return;
    transfer(result, wrap(entry, end_.slots.count), /*stores=*/false);
    to_.lines.add(method("Free") + ";");
  }

  void allocate(mlir::Value result) { lend(result, take("Claim", "slot"), /*produces=*/true); }

  /// A tile's slot in global memory was given back when it had been loaded.
  void release(mlir::Value entry) {
    const bool is_lent = entry && llvm::isa<pto::ViewType>(entry.getType());
    if (is_lent || !end_.slots.global) to_.lines.add(method("Free") + ";");
  }

 private:
  std::string method(const char* name) const {
    return cat(end_.name, ".", name,
               to_.file.is_a5() && is_cube_ && split_ != None ? "(true)" : "()");
  }

  /// The call has effects, so its line belongs to no name.
  Expr take(const char* name, const char* wish) {
    const std::string variable = to_.names.variable(wish);
    to_.lines.add(cat("[[maybe_unused]] const int64_t ", variable, " = ", method(name), ";"));
    return {variable, Binding::Word, {0, INT64_MAX}, true};
  }

  static Expr wrap(const Expr& entry, int64_t count) {
    if (count == 1) return literal(0);
    Expr slot = infix(entry, "%", literal(count));
    slot.range = {0, count - 1};
    return slot;
  }

  Expr local_slot(bool is_in_cube, const Expr& slot) const {
    return exact(is_in_cube ? end_.slots.cube_buffer : end_.slots.vector_buffer, '+',
                 exact(slot, '*', literal(end_.slots.bytes)));
  }

  /// This core's part of a slot in global memory, which holds a plain matrix.
  View part_of(const Expr& slot, bool produces, mlir::Type element, const Pair& own) {
    const int64_t first = is_cube_ != produces ? end_.slots.first_to_cube : 0;
    const Expr bytes = exact(exact(slot, '+', literal(first)), '*', literal(end_.slots.bytes));
    const std::string pointer = "__gm__ " + element_text(element) + "*";
    const std::string name = to_.names.variable("slot_start");
    to_.lines.add(cat(pointer, " const ", name, " = reinterpret_cast<", pointer, ">(",
                      infix(*end_.slots.global, "+", bytes).text, ");"),
                  name);
    View part{element, {name}};
    const Expr one = literal(1);
    part.sizes = {one, one, one, own.rows, own.cols};
    part.strides = {one, one, one, own.cols, one};
    if (is_cube_ || split_ == None) return part;

    const Expr odd = literal(split_ >= UpDownOdd ? 1 : 0);
    if (split_ == UpDown || split_ == UpDownOdd) {
      part.offset = exact(second_, '*', exact(exact(own.rows, '+', odd), '*', own.cols));
      return part;
    }
    part.offset = exact(second_, '*', exact(own.cols, '+', odd));
    const Expr more = exact(odd, '*', exact(exact(literal(2), '*', second_), '-', one));
    part.strides[3] = exact(exact(literal(2), '*', own.cols), '+', more);
    return part;
  }

  void transfer(mlir::Value value, const Expr& slot, bool stores) {
    const Layout tile(to_, value);
    const View window = part_of(slot, stores, tile.spec.element, tile.valid);
    if (is_cube_) return transfer_cube_tile(to_, op_, tile, window, stores);
    transfer_tile(to_, op_, to_.tile(value), window, stores);
  }

  void push_global(mlir::Value tile, const Expr& slot) {
    // On A2 and A3 both vector cores signal, also for a slot that is not split.
    const bool needs_one = !is_cube_ && split_ == None && !to_.file.is_a5();
    if (needs_one) to_.lines.open("if (" + infix(second_, "==", literal(0)).text + ")");
    transfer(tile, slot, /*stores=*/true);
    if (needs_one) to_.lines.close();
  }

  /// Writes a slot in the consumer's own buffer: sums as a plain tile, and a vec tile as it is.
  void push_local(mlir::Value value, const Expr& slot) {
    if (split_ >= UpDownOdd)
      refuse_form(op_, "with an odd split, unless the ring is in global memory,");
    const Layout tile(to_, value);
    const pto::Extents parts{split_ == UpDown ? 2 : 1, split_ == LeftRight ? 2 : 1};
    pto::TileSpec spec = tile.spec;
    spec.memory = pto::Memory::Mat;
    spec.shape = {tile.shape.rows * parts.rows, tile.shape.cols * parts.cols};
    if (is_cube_)
      spec = {spec.element, {tile.shape.rows / parts.rows, tile.shape.cols / parts.cols}};
    spec.valid = spec.shape;
    if (spec.bytes() > end_.slots.bytes) {
      refuse_form(op_, cat("of ", spec.bytes(), " bytes into a slot of ", end_.slots.bytes),
                  "set slot_size to the size of the whole tile, before it is split");
    }
    const Tile target{to_.names.variable("slot_tile"), spec};
    to_.lines.add(cat("LocalTensor<", element_text(spec.element), "> ", target.name, "(TPosition::",
                      is_cube_ ? "VECCALC" : "A1", ", ", local_slot(!is_cube_, slot).text, ", ",
                      spec.shape.rows * spec.shape.cols, ");"),
                  target.name);

    Move move{op_, Layout(target, spec.shape), tile, tile.valid};
    if (is_cube_) {
      move.extents = {quotient(tile.valid.rows, parts.rows), quotient(tile.valid.cols, parts.cols)};
      if (split_ == UpDown) move.receivers = pto::AccToVec::SplitRows;
      if (split_ == LeftRight) move.receivers = pto::AccToVec::SplitCols;
    } else {
      if (split_ == UpDown) move.dst_corner.rows = exact(second_, '*', tile.valid.rows);
      if (split_ == LeftRight) move.dst_corner.cols = exact(second_, '*', tile.valid.cols);
    }
    move_tile(to_, move);
  }

  /// The view has the ring's strides, and the shape that its type says.
  void lend(mlir::Value result, const Expr& slot, bool produces) {
    if (!end_.ring) refuse(op_->getLoc(), "a view of a slot, in a queue with no gm_slot_tensor,");
    View view = *end_.ring;
    const auto type = llvm::cast<pto::ViewType>(result.getType());
    for (auto [size, fixed] :
         llvm::zip(llvm::reverse(view.sizes), llvm::reverse(type.getShape()))) {
      if (fixed != pto::dynamic) size = literal(fixed);
    }
    const View part =
        part_of(slot, produces, type.getElementType(), {view.sizes[3], view.sizes[4]});
    view.element = part.element;
    view.pointer = part.pointer;
    view.offset = part.offset;
    to_.bind(result, view);
  }

  Emitter& to_;
  mlir::Operation* op_;
  const QueueEnd& end_;
  Split split_;
  bool is_cube_ = pto::owner_of_queue(op_) == pto::KernelKind::Cube;
  /// 1 on the second vector core.
  Expr second_{to_.file.language.subblock().text, Binding::Call, {0, 1}, true};
};

}  // namespace

bool emit_ring(Emitter& to, mlir::Operation* op) {
  using namespace pto;
  if (llvm::isa<ReserveBufferOp, ImportReservedBufferOp>(op)) return emit_queue(to, op);
  bool is_known = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case<AicInitializePipeOp, AivInitializePipeOp>([&](auto typed) { open_queue(to, typed); })
      .Case<TAllocToAivOp, TAllocToAicOp>([&](auto typed) { Use(to, typed).allocate(typed); })
      .Case<TPushToAivOp, TPushToAicOp>([&](auto typed) { Use(to, typed).push(typed.getEntry()); })
      .Case<TPopFromAicOp, TPopFromAivOp>([&](auto typed) {
        Use(to, typed).pop(typed, typed.getValidRows(), typed.getValidCols());
      })
      .Case<TFreeFromAicOp, TFreeFromAivOp>(
          [&](auto typed) { Use(to, typed).release(typed.getEntry()); })
      .Default([&](mlir::Operation*) { is_known = false; });
  return is_known;
}

}  // namespace tw::ascend::emit::asc
