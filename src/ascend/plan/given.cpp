#include "ascend/plan/given.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "ascend/plan/tiles.h"
#include "chip/memories.h"
#include "ir/pto/open_ended.h"

namespace tw::ascend::plan {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using mlir::Value;

/// The least and the largest value of a number that is not negative, and is small enough for sums
/// and products of two not to overflow.
struct Limits {
  int64_t least;
  int64_t most;
};
using Known = std::optional<Limits>;

Known limits(int64_t least, int64_t most) {
  if (least < 0 || most > INT32_MAX) return std::nullopt;
  return Limits{least, std::max(least, most)};
}

Known either(Known lhs, Known rhs) {
  if (!lhs || !rhs) return std::nullopt;
  return limits(std::min(lhs->least, rhs->least), std::max(lhs->most, rhs->most));
}

/// Bounds the addresses that kernels compute: a choice of two, or a base and a slot's offset.
class AddressLimits {
 public:
  Known of(Value value) {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    if (depth_ == max_depth) return std::nullopt;
    ++depth_;
    const Known result = compute(value);
    --depth_;
    return known_[value] = result;
  }

 private:
  static constexpr int max_depth = 64;

  Known compute(Value value) {
    if (const std::optional<int64_t> fixed = pto::constant_of(value)) return limits(*fixed, *fixed);
    if (value.getType().isInteger(1)) return limits(0, 1);
    if (auto loop = scf::getForInductionVarOwner(value)) {
      const Known begin = of(loop.getLowerBound());
      const Known end = of(loop.getUpperBound());
      return begin && end ? limits(begin->least, end->most - 1) : std::nullopt;
    }
    mlir::Operation* op = value.getDefiningOp();
    if (op == nullptr) return std::nullopt;
    if (llvm::isa<pto::GetSubblockIdxOp>(op)) return limits(0, 1);
    if (llvm::isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp, arith::ExtUIOp,
                  arith::TruncIOp>(op)) {
      return of(op->getOperand(0));
    }
    if (llvm::isa<arith::SelectOp>(op)) return either(of(op->getOperand(1)), of(op->getOperand(2)));
    if (auto branch = llvm::dyn_cast<scf::IfOp>(op)) {
      const unsigned index = llvm::cast<mlir::OpResult>(value).getResultNumber();
      return either(of(branch.thenYield().getOperand(index)),
                    of(branch.elseYield().getOperand(index)));
    }
    return op->getNumOperands() == 2 ? combine(op, of(op->getOperand(0)), of(op->getOperand(1)))
                                     : std::nullopt;
  }

  static Known combine(mlir::Operation* op, Known a, Known b) {
    if (!b) return std::nullopt;
    if (llvm::isa<arith::RemUIOp, arith::RemSIOp>(op)) return limits(0, b->most - 1);
    if (llvm::isa<arith::AndIOp>(op)) return limits(0, b->most);
    if (!a) return std::nullopt;
    if (llvm::isa<arith::AddIOp>(op)) return limits(a->least + b->least, a->most + b->most);
    if (llvm::isa<arith::SubIOp>(op)) return limits(a->least - b->most, a->most - b->least);
    if (llvm::isa<arith::MulIOp>(op)) return limits(a->least * b->least, a->most * b->most);
    if (llvm::isa<arith::DivUIOp, arith::DivSIOp>(op) && b->least > 0) {
      return limits(a->least / b->most, a->most / b->least);
    }
    return std::nullopt;
  }

  llvm::DenseMap<Value, Known> known_;
  int depth_ = 0;
};

/// Null if it has none.
Value address_of(mlir::Operation* op) {
  if (auto tile = llvm::dyn_cast<pto::AllocTileOp>(op)) return tile.getAddress();
  if (auto tiles = llvm::dyn_cast<pto::AllocMultiTileOp>(op)) return tiles.getAddress();
  if (auto assign = llvm::dyn_cast<pto::TAssignOp>(op)) return assign.getAddress();
  return {};
}

/// Whether an address is that of a reserved buffer, with or without an offset.
bool is_reserved(Value address) {
  mlir::Operation* op = address.getDefiningOp();
  while (llvm::isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp, arith::AddIOp>(
      op)) {
    op = op->getOperand(0).getDefiningOp();
  }
  return llvm::isa_and_present<pto::ReserveBufferOp, pto::ImportReservedBufferOp>(op);
}

}  // namespace

std::optional<Footprint> footprint_of(mlir::Operation* op) {
  const auto of_tiles = [](const pto::TileSpec& spec, int64_t count) {
    const auto place = static_cast<chip::Place>(spec.memory);
    const int64_t pitch = round_up(spec.bytes(), chip::alignment_of(place));
    return Footprint{place, (pitch * (count - 1)) + spec.bytes()};
  };
  // It is laid above all the others, once they have their places.
  if (llvm::isa<pto::AllocTileOp>(op) && pto::is_open_ended(op->getResult(0)) && !address_of(op)) {
    return std::nullopt;
  }
  if (llvm::isa<pto::AllocTileOp, pto::DeclareTileOp, pto::TAssignOp>(op)) {
    return of_tiles(pto::spec_of(op->getResult(0)), 1);
  }
  if (auto tiles = llvm::dyn_cast<pto::AllocMultiTileOp>(op)) {
    return of_tiles(tiles.getType().getSlot().getSpec(), tiles.getType().getCount());
  }
  if (auto reserved = llvm::dyn_cast<pto::ReserveBufferOp>(op)) {
    return Footprint{static_cast<chip::Place>(reserved.getLocation()), reserved.getSize()};
  }
  return std::nullopt;
}

std::optional<int64_t> greatest_value(Value number) {
  const Known known = AddressLimits().of(number);
  return known ? std::optional(known->most) : std::nullopt;
}

bool lacks_address(mlir::Operation* op) {
  if (auto reserved = llvm::dyn_cast<pto::ReserveBufferOp>(op)) return !reserved.getBaseAttr();
  if (llvm::isa<pto::DeclareTileOp>(op)) {
    return llvm::none_of(op->getUsers(), llvm::IsaPred<pto::TAssignOp>);
  }
  return !address_of(op);
}

std::vector<Given> find_given(mlir::func::FuncOp function) {
  std::vector<Given> given;
  AddressLimits addresses;
  std::optional<int64_t> open_start;
  function.walk([&](mlir::Operation* op) {
    const std::optional<Footprint> footprint = footprint_of(op);
    if (!footprint || lacks_address(op) || llvm::isa<pto::DeclareTileOp>(op)) return;
    Known start;
    if (auto reserved = llvm::dyn_cast<pto::ReserveBufferOp>(op)) {
      start = limits(reserved.getBaseAttr().getInt(), reserved.getBaseAttr().getInt());
    } else {
      const Value address = address_of(op);
      start = addresses.of(address);
      // A constant that is outside every memory is left to the run, which reports it.
      if (!start && (pto::constant_of(address) || is_reserved(address))) return;
    }
    given.push_back({op, footprint->place});
    // Open-ended tiles follow one another, and each checks that it stays within its limit.
    if (const std::optional<int64_t> limit = pto::limit_of(op)) {
      if (!open_start) open_start = start ? start->least : 0;
      given.back().bytes = Range{*open_start, std::max(*open_start, *limit)};
      return;
    }
    if (start) given.back().bytes = Range{start->least, start->most + footprint->bytes};
  });
  return given;
}

}  // namespace tw::ascend::plan
