// Finds what the kernel leaves over for the helpers: some bytes of UB, and a flag.

#include "ascend/emit/asc/asc.h"
#include "ascend/plan/given.h"
#include "chip/memories.h"
#include "chip/rules.h"
#include "ir/diagnostics.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

/// Ascend C's library keeps so much at the end of UB, and `Select` overwrites the start of it.
constexpr int64_t library_bytes = 8 * chip::kib;
constexpr int64_t bytes_of_select = 256;

/// In order. Tiles whose addresses have no known bounds must leave the library's part alone.
std::vector<plan::Range> find_taken(const File& file, int64_t capacity) {
  std::vector<plan::Range> taken;
  mlir::ModuleOp module = file.module;
  for (auto function : module.getOps<mlir::func::FuncOp>()) {
    for (const plan::Given& given : plan::find_given(function)) {
      if (given.place != chip::Place::Vec) continue;
      taken.push_back(given.bytes.value_or(plan::Range{0, capacity - library_bytes}));
    }
  }
  std::ranges::sort(taken, {}, &plan::Range::begin);
  return taken;
}

int64_t find_spare_address(const File& file, bool selects) {
  const int64_t capacity = chip::capacity_of(chip::Place::Vec, file.chip);
  std::vector<plan::Range> taken = find_taken(file, capacity);
  const auto fail = [&](mlir::Operation* user, const std::string& need) {
    throw NoRoom(cat(user->getName().stripDialect().str(), ": in Ascend C it needs ", need,
                     "; use smaller tiles, or emit pto-cpp"),
                 ir::to_location(user->getLoc()), file.spare_bytes + (selects ? library_bytes : 0));
  };
  if (selects) {
    const int64_t start = capacity - library_bytes;
    const auto is_in_the_way = [&](plan::Range each) {
      return each.begin < start + bytes_of_select && each.end > start;
    };
    if (llvm::any_of(taken, is_in_the_way)) {
      fail(file.first_select, "the last 8 KiB of UB, where a tile lies");
    }
    taken.push_back({start, start + bytes_of_select});
    std::ranges::sort(taken, {}, &plan::Range::begin);
  }
  int64_t address = 0;
  for (const plan::Range each : taken) {
    if (each.begin - address >= file.spare_bytes) return address;
    address = std::max(address, static_cast<int64_t>(llvm::alignTo(each.end, chip::block_bytes)));
  }
  if (file.spare_bytes > 0 && capacity - address < file.spare_bytes) {
    fail(file.largest_spare_user, cat(file.spare_bytes, " bytes of UB that no tile has"));
  }
  return address;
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
    if (auto set = llvm::dyn_cast<pto::SetFlagOp>(op)) add(set, 1U << (set.getEventId().getValue() & 7));
    // Inserted sync leaves id 0 alone.
    if (auto set = llvm::dyn_cast<pto::SetFlagDynOp>(op)) add(set, 0x7E);
  });
  return std::min(std::countr_one(taken), chip::flags_per_pair - 1);
}

}  // namespace

std::string spare_constants(const File& file, llvm::StringRef code) {
  const int64_t address = find_spare_address(file, file.first_select != nullptr && !file.is_a5());
  std::string text;
  if (mentions(code, "kSpareAddress")) {
    text += cat("constexpr uint32_t kSpareAddress = ", address, ", kSpareBytes = ", file.spare_bytes,
                ";\n");
  }
  if (mentions(code, "kSpareFlag")) {
    text += cat("constexpr int32_t kSpareFlag = ", find_spare_flag(file.module), ";\n");
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace tw::ascend::emit::asc
