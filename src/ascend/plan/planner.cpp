#include "ascend/plan/planner.h"

#include <llvm/ADT/IntEqClasses.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include <map>

#include "ascend/plan/end_to_end.h"
#include "ascend/plan/hand_sync.h"
#include "ascend/plan/overflow.h"
#include "ascend/plan/scratch.h"
#include "ascend/plan/tiles.h"
#include "chip/memories.h"
#include "ir/diagnostics.h"
#include "support/diagnostic.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using mlir::Operation;
using mlir::func::FuncOp;
using Functions = llvm::SmallVector<FuncOp, 1>;

/// Functions that call one another run on one core, and so share its memories.
std::vector<Functions> group_by_calls(mlir::ModuleOp module) {
  Functions functions;
  llvm::DenseMap<llvm::StringRef, unsigned> numbers;
  for (FuncOp function : module.getOps<FuncOp>()) {
    if (function.isExternal()) continue;
    numbers[function.getName()] = functions.size();
    functions.push_back(function);
  }
  llvm::IntEqClasses classes(functions.size());
  for (FuncOp function : functions) {
    function.walk([&](mlir::func::CallOp call) {
      const auto callee = numbers.find(call.getCallee());
      if (callee != numbers.end()) classes.join(numbers.at(function.getName()), callee->second);
    });
  }
  classes.compress();
  std::vector<Functions> groups(classes.getNumClasses());
  for (const auto [number, function] : llvm::enumerate(functions)) {
    groups[classes[number]].push_back(function);
  }
  return groups;
}

/// The memory of `buffer`, less what the functions have given out themselves.
plan::Memory find_room(const plan::Buffer& buffer, llvm::ArrayRef<FuncOp> functions,
                       const chip::Chip& chip) {
  const chip::Place place = buffer.footprint.place;
  plan::Memory memory{place, chip::capacity_of(place, chip)};
  for (FuncOp function : functions) {
    for (const plan::Given& given : plan::find_given(function)) {
      if (given.place != place) continue;
      if (!given.bytes) {
        throw CompileError(
            cat(plan::name_of(buffer.op->getResult(0)), " has no address, and no bytes of ",
                chip::hardware_name(place), " are known to be free, as the address of ",
                plan::name_of(given.op->getResult(0)), " at line ",
                ir::to_location(given.op->getLoc()).line, " has no known bounds; give it one too"),
            ir::to_location(buffer.op->getLoc()));
      }
      memory.taken.push_back(*given.bytes);
    }
    if (place != chip::Place::Vec) continue;
    const mlir::WalkResult search = function.walk([&](Operation* op) {
      return uses_hidden_scratch(op, chip.family()) ? mlir::WalkResult::interrupt()
                                                    : mlir::WalkResult::advance();
    });
    if (search.wasInterrupted())
      memory.taken.push_back({chip::hidden_scratch_start(chip.family()), memory.capacity});
  }
  return memory;
}

/// Even a tile that is never used must lie inside its memory.
void require_room(const plan::Buffer& buffer, const chip::Chip& chip) {
  const int64_t capacity = chip::capacity_of(buffer.footprint.place, chip);
  if (buffer.footprint.bytes <= capacity) return;
  throw CapacityError(
      {.kind = Finding::Kind::Capacity,
       .location = ir::to_location(buffer.op->getLoc()),
       .message = cat(plan::name_of(buffer.op->getResult(0)), " does not fit in ",
                      chip::hardware_name(buffer.footprint.place), ": ", buffer.footprint.bytes,
                      " bytes needed, ", capacity, " available on ", chip.name),
       .fix = "remove it, as it is never used"});
}

/// Writes addresses into operations, with one constant for each in a function.
class AddressWriter {
 public:
  void give(Operation* op, int64_t address) {
    mlir::OpBuilder builder(op->getContext());
    if (auto reserved = llvm::dyn_cast<pto::ReserveBufferOp>(op)) {
      reserved.setBaseAttr(builder.getI32IntegerAttr(static_cast<int32_t>(address)));
      reserved.setAutoAlloc(false);
    } else if (auto tile = llvm::dyn_cast<pto::AllocTileOp>(op)) {
      tile.getAddressMutable().assign(constant(op, address));
    } else if (auto tiles = llvm::dyn_cast<pto::AllocMultiTileOp>(op)) {
      tiles.getAddressMutable().assign(constant(op, address));
    } else {
      builder.setInsertionPointAfter(op);
      pto::TAssignOp::create(builder, op->getLoc(), op->getResultTypes().front(), op->getResult(0),
                             constant(op, address));
    }
  }

 private:
  mlir::Value constant(Operation* user, int64_t address) {
    auto function = user->getParentOfType<FuncOp>();
    mlir::Value& value = constants_[{function, address}];
    if (value) return value;
    Operation*& last = last_constants_[function];
    auto builder = mlir::OpBuilder::atBlockBegin(&function.front());
    if (last != nullptr) builder.setInsertionPointAfter(last);
    const mlir::Location nowhere = builder.getUnknownLoc();
    last = mlir::arith::ConstantOp::create(builder, nowhere, builder.getI64IntegerAttr(address));
    return value = last->getResult(0);
  }

  llvm::DenseMap<std::pair<Operation*, int64_t>, mlir::Value> constants_;
  llvm::DenseMap<Operation*, Operation*> last_constants_;
};

void plan_group(llvm::ArrayRef<FuncOp> functions, const chip::Chip& chip,
                const PlanOptions& options) {
  const plan::Lifetimes shortest = plan::find_lifetimes(functions, chip.family());
  plan::Lifetimes lifetimes = shortest;
  if (options.keeps_sync) plan::extend_to_own_sync(lifetimes, chip.family());

  std::map<chip::Place, plan::Layout> layouts;
  AddressWriter writer;
  for (const plan::Buffer& buffer : lifetimes.buffers) {
    if (buffer.live.size() == 0 || layouts.contains(buffer.footprint.place)) continue;
    const plan::Memory memory = find_room(buffer, functions, chip);
    const plan::Layout& layout = layouts[memory.place] = plan::lay_out(lifetimes, memory);
    if (layout.top <= memory.capacity) continue;
    Finding finding = plan::explain_overflow(lifetimes, memory, layout, chip);
    if (options.keeps_sync && plan::lay_out(shortest, memory).top <= memory.capacity) {
      finding.fix =
          "pass --insert-sync, as the file's own sync lets too few tiles share bytes; or " +
          finding.fix;
    }
    throw CapacityError(std::move(finding));
  }
  for (const auto [index, buffer] : llvm::enumerate(lifetimes.buffers)) {
    const bool is_used = buffer.live.size() > 0;
    if (!is_used) require_room(buffer, chip);
    writer.give(buffer.op, is_used ? layouts.at(buffer.footprint.place).addresses[index] : 0);
  }
  for (const plan::Loop& loop : lifetimes.loops) loop.op->removeAttr(plan::copies_attribute);
  plan::lay_end_to_end(functions, chip);
}

std::string text_of(const Finding& finding) {
  size_t width = 0;
  for (const Finding::Note& note : finding.notes) {
    width = std::max(width, place_text(note.location).size());
  }
  std::string text = finding.message;
  for (const auto& [location, message] : finding.notes) {
    const std::string place = place_text(location);
    text += cat("\n  ", place, std::string(width - place.size() + 2, ' '), message);
  }
  return cat(text, "\n  ", finding.fix);
}

}  // namespace

CapacityError::CapacityError(Finding finding)
    : CompileError(text_of(finding), finding.location), finding_(std::move(finding)) {}

void plan_memory(mlir::ModuleOp module, const chip::Chip& chip, const PlanOptions& options) {
  for (const Functions& functions : group_by_calls(module)) plan_group(functions, chip, options);
}

std::string describe_plan(mlir::ModuleOp module) {
  std::string text;
  for (FuncOp function : module.getOps<FuncOp>()) {
    text += cat("@", function.getName().str(), "\n");
    for (const auto& [op, place, bytes] : plan::find_given(function)) {
      if (!bytes) continue;
      text += cat("  ", chip::hardware_name(place), " ", bytes->begin, "..", bytes->end, " ",
                  plan::name_of(op->getResult(0)), "\n");
    }
  }
  return text;
}

}  // namespace tw::ascend
