#include "ascend/check/addresses.h"

#include "ascend/check/placement.h"
#include "ascend/check/reader.h"

namespace tw::ascend {

void require_legal_addresses(mlir::ModuleOp module, const chip::Chip& chip) {
  using namespace checking;
  for (const Role& role : find_roles(module)) {
    std::vector<Fault> faults;
    try {
      faults = find_misplaced(read_program(role, chip, {}), chip);
    } catch (const Unreadable&) {
      continue;
    }
    if (faults.empty()) continue;
    const Finding& first = faults.front().finding;
    throw CompileError(first.message + "; " + first.fix, first.location);
  }
}

}  // namespace tw::ascend
