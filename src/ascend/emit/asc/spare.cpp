// Finds what the kernel leaves over for the helpers: some bytes of UB, and a flag.

#include "ascend/emit/asc/spare.h"

#include "ascend/emit/asc/asc.h"
#include "ascend/plan/given.h"
#include "ascend/plan/tiles.h"
#include "chip/memories.h"
#include "chip/rules.h"
#include "ir/diagnostics.h"
#include "ir/pto/open_ended.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

using enum chip::Opcode;
using mlir::Operation;
using plan::Range;

/// On an operation whose calls use so many spare bytes.
constexpr llvm::StringLiteral claim_attribute = "asc.spare_bytes";
/// Of the buffers that `set_aside` reserves.
constexpr llvm::StringLiteral reserved_name = "ascendc_spare";

/// Ascend C's library keeps so much at the end of UB.
constexpr int64_t library_bytes = 8 * chip::kib;

/// How much of the start of that the operation's calls overwrite: `Select`, and the `Brcb` of the
/// 310P, which is made of other instructions.
int64_t bytes_overwritten_by(Operation* op, chip::Family family) {
  const chip::Instruction* row = pto::instruction_of(op);
  if (row == nullptr || family == chip::Family::A5) return 0;
  const bool spreads_column = row->form == chip::Form::WithRowValues ||
                              plan::is_any_of(op, {TRowExpand, TQuant, TDequant, TRowArgMax,
                                                   TRowArgMin, TColArgMax, TColArgMin});
  if (spreads_column && family == chip::Family::Ascend310P) return 2 * chip::kib;
  return plan::is_any_of(op, {TSel, TSelS, TPRelu}) ? 256 : 0;
}

/// What the module's operations want beside their tiles.
struct Needs {
  int64_t bytes = 0;
  Operation* largest_user = nullptr;
  /// Of the library's part of UB.
  int64_t overwritten = 0;
  Operation* overwriter = nullptr;
  bool has_open_ended_tiles = false;
};

Needs needs_of(mlir::ModuleOp module, chip::Family family) {
  Needs needs;
  module.walk([&](Operation* op) {
    const auto claim = op->getAttrOfType<mlir::IntegerAttr>(claim_attribute);
    if (claim && claim.getInt() > needs.bytes) {
      needs.bytes = claim.getInt();
      needs.largest_user = op;
    }
    if (const int64_t bytes = bytes_overwritten_by(op, family); bytes > needs.overwritten) {
      needs.overwritten = bytes;
      needs.overwriter = op;
    }
    needs.has_open_ended_tiles |= op->hasAttr(pto::open_ended_attribute);
  });
  return needs;
}

/// Tiles whose addresses have no known bounds must leave the library's part alone.
std::vector<Range> find_taken(mlir::ModuleOp module, int64_t capacity) {
  std::vector<Range> taken;
  for (auto function : module.getOps<mlir::func::FuncOp>()) {
    for (const plan::Given& given : plan::find_given(function)) {
      if (given.place != chip::Place::Vec) continue;
      taken.push_back(given.bytes.value_or(Range{0, capacity - library_bytes}));
    }
  }
  return taken;
}

int64_t find_spare_address(const File& file, const Needs& needs) {
  const int64_t capacity = chip::capacity_of(chip::Place::Vec, file.chip);
  const int64_t library = capacity - library_bytes;
  std::vector<Range> taken = find_taken(file.module, capacity);
  const auto fail = [&](Operation* user, const std::string& need) {
    throw NoRoom(cat(user->getName().stripDialect().str(), ": in Ascend C it needs ", need,
                     "; use smaller tiles", file.chip.has_pto() ? ", or emit pto-cpp" : ""),
                 ir::to_location(user->getLoc()), needs.bytes);
  };
  if (needs.overwriter != nullptr) {
    const auto is_in_the_way = [&](Range each) {
      return each.begin < library + needs.overwritten && each.end > library;
    };
    if (llvm::any_of(taken, is_in_the_way)) {
      fail(needs.overwriter, "the last 8 KiB of UB, where a tile lies");
    }
    taken.push_back({library, library + needs.overwritten});
  }
  std::ranges::sort(taken, {}, &Range::begin);
  int64_t address = 0;
  for (const Range each : taken) {
    if (each.begin - address >= needs.bytes) return address;
    address = std::max(address, static_cast<int64_t>(llvm::alignTo(each.end, chip::block_bytes)));
  }
  if (needs.bytes > 0 && capacity - address < needs.bytes) {
    fail(needs.largest_user, cat(needs.bytes, " bytes of UB that no tile has"));
  }
  return address;
}

void reserve(mlir::func::FuncOp function, Range bytes) {
  if (bytes.begin < 0 || bytes.size() <= 0) return;
  auto builder = mlir::OpBuilder::atBlockBegin(&function.front());
  pto::ReserveBufferOp::create(
      builder, function.getLoc(), builder.getI32Type(), builder.getStringAttr(reserved_name),
      builder.getI32IntegerAttr(static_cast<int32_t>(bytes.size())),
      pto::AddressSpaceAttr::get(builder.getContext(), pto::AddressSpace::Vec),
      builder.getBoolAttr(false), builder.getI32IntegerAttr(static_cast<int32_t>(bytes.begin)));
}

/// The lowest id that no flag of the scalar unit has. One that is computed may be any but the last.
int find_spare_flag(mlir::ModuleOp module) {
  unsigned taken = 0;
  module.walk([&](mlir::Operation* op) {
    const auto add = [&](auto set, unsigned ids) {
      const bool is_scalar = set.getSrcPipe().getValue() == chip::Pipe::S ||
                             set.getDstPipe().getValue() == chip::Pipe::S;
      if (is_scalar) taken |= ids;
    };
    if (auto set = llvm::dyn_cast<pto::SetFlagOp>(op))
      add(set, 1U << (set.getEventId().getValue() & 7));
    // Inserted sync leaves id 0 alone.
    if (auto set = llvm::dyn_cast<pto::SetFlagDynOp>(op)) add(set, 0x7E);
  });
  return std::min(std::countr_one(taken), chip::flags_per_pair - 1);
}

}  // namespace

void set_aside(mlir::ModuleOp module, const chip::Chip& chip, int64_t bytes) {
  const Needs needs = needs_of(module, chip.family());
  const int64_t capacity = chip::capacity_of(chip::Place::Vec, chip);
  Range range{capacity - bytes, capacity};
  if (needs.overwriter != nullptr) {
    range.begin =
        capacity - library_bytes - (bytes > library_bytes - needs.overwritten ? bytes : 0);
  }
  // Open-ended tiles lie above all else, and stop short of the library's part by themselves.
  if (needs.has_open_ended_tiles) range = {0, bytes};
  for (auto function : module.getOps<mlir::func::FuncOp>()) {
    if (!function.isExternal()) reserve(function, range);
  }
}

void give_back(mlir::ModuleOp module) {
  module.walk([](pto::ReserveBufferOp op) {
    if (op.getName() == reserved_name && op->use_empty()) op.erase();
  });
}

void claim_spare(File& file, Operation* user, int64_t bytes) {
  const auto claim = user->getAttrOfType<mlir::IntegerAttr>(claim_attribute);
  if (claim && claim.getInt() >= bytes) return;
  user->setAttr(claim_attribute, mlir::Builder(file.module.getContext()).getI64IntegerAttr(bytes));
}

bool has_claimed_spare(Operation* user) { return user->hasAttr(claim_attribute); }

std::string spare_constants(const File& file, llvm::StringRef code) {
  const Needs needs = needs_of(file.module, file.chip.family());
  const int64_t address = find_spare_address(file, needs);
  std::string text;
  if (mentions(code, "kSpareAddress")) {
    text +=
        cat("constexpr uint32_t kSpareAddress = ", address, ", kSpareBytes = ", needs.bytes, ";\n");
  }
  if (mentions(code, "kSpareFlag")) {
    text += cat("constexpr int32_t kSpareFlag = ", find_spare_flag(file.module), ";\n");
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace tw::ascend::emit::asc
