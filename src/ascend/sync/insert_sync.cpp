// The steps of sync insertion, in order, for each function and each kind of core that runs it.

#include "ascend/sync/insert_sync.h"

#include "ascend/sync/narrow_signal.h"
#include "ascend/sync/steps.h"
#include "ir/diagnostics.h"

namespace tw::ascend {
namespace {

using namespace sync;
using mlir::func::FuncOp;
using pto::KernelKind;

/// How often answers are added for flags that share an id, before barriers settle the rest.
constexpr int max_answer_rounds = 4;

void place_sync(Program& program) {
  number_facts(program);
  add_buffer_flags(program);
  repair(program, Remedy::Flags);
  prune(program);
  if (ration_buffer_flags(program)) {
    repair(program, Remedy::Flags);
    prune(program);
  }
  // From here on, a set that can overtake the last wait on its id is a hazard too.
  for (int round = 0;; ++round) {
    assign_ids(program);
    const bool is_last = round == max_answer_rounds;
    const bool has_added = repair(program, is_last ? Remedy::BarriersOnAllPipes : Remedy::Flags);
    if (!has_added && round == 0) return;
    if (!has_added || is_last) break;
  }
  prune(program);
}

/// Gives the added flags that have an id which Ascend C reserves one that no flag has. Where there
/// is none, it adds the reserved ids to `taken` and returns false.
bool vacate_ascend_c_ids(Program& program, IdSets& taken) {
  constexpr int first_reserved = 6;
  constexpr unsigned reserved = 3U << first_reserved;
  IdSets used{};
  for (const auto& gap : program.gaps) {
    for (const Sync& sync : gap) {
      if (sync.flag == none) continue;
      const Flag& flag = program.flags[sync.flag];
      if (!flag.is_given && flag.id != none) used[flag.pair()] |= 1U << flag.id;
    }
  }
  bool has_room = true;
  for (int pair = 0; pair < pair_count; ++pair) {
    for (int id = first_reserved; id < chip::flags_per_pair; ++id) {
      if ((used[pair] & program.free_ids[pair] & (1U << id)) == 0) continue;
      const int lower = std::countr_zero(program.free_ids[pair] & ~used[pair] & ~reserved);
      if (lower >= first_reserved) {
        taken[pair] |= reserved;
        has_room = false;
        break;
      }
      used[pair] |= 1U << lower;
      for (Flag& flag : program.flags) {
        if (flag.pair() == pair && flag.id == id) flag.id = lower;
      }
    }
  }
  return has_room;
}

void place_barriers(Program& program) {
  for (const auto [node, gap] : llvm::zip(program.nodes, program.gaps)) {
    if (!node.classes.empty()) gap.emplace_back();
  }
}

/// The library of A2 and A3 uses id 0 within instructions, and ptoas keeps one between V and S.
IdSets reserved_ids(FuncOp function, chip::Family family) {
  IdSets ids{};
  const auto reserve = [&](Pipe a, Pipe b, int id) {
    ids[pair_of(a, b)] |= 1U << id;
    ids[pair_of(b, a)] |= 1U << id;
  };
  reserve(Pipe::V, Pipe::S, chip::flags_per_pair - 1);
  if (family == chip::Family::A5) return ids;
  for (int pipe = 0; pipe < pipe_count; ++pipe) reserve(Pipe::S, static_cast<Pipe>(pipe), 0);
  function.walk([&](mlir::Operation* op) {
    if (op->getName().getStringRef() == "pto.ttrans") reserve(Pipe::V, Pipe::Mte3, 0);
  });
  return ids;
}

void add_ids(IdSets& ids, const IdSets& more) {
  for (auto [set, other] : llvm::zip(ids, more)) set |= other;
}

/// Nothing stands for a function whose instructions all run on one core.
llvm::SmallVector<std::optional<KernelKind>, 2> cores_of(FuncOp function) {
  if (const auto kind = function->getAttrOfType<pto::KernelKindAttr>(pto::kernel_kind_attribute)) {
    return {kind.getValue()};
  }
  bool has_sections = false;
  function.walk([&](mlir::Operation* op) {
    has_sections = has_sections || llvm::isa<pto::SectionCubeOp, pto::SectionVectorOp>(op);
  });
  if (has_sections) return {KernelKind::Cube, KernelKind::Vector};
  return {std::nullopt};
}

/// Whether a call may give it one tensor twice.
bool may_get_aliases(mlir::func::CallOp call) {
  llvm::SmallDenseSet<mlir::Value> seen;
  return llvm::any_of(call.getOperands(), [&](mlir::Value operand) {
    if (!llvm::isa<pto::PtrType, pto::ViewType, pto::WindowType>(operand.getType())) return false;
    auto caller = llvm::dyn_cast<FuncOp>(operand.getParentBlock()->getParentOp());
    return operand.getDefiningOp() != nullptr || !caller || caller.isPrivate() ||
           !seen.insert(operand).second;
  });
}

}  // namespace

void insert_sync(mlir::ModuleOp module, const chip::Chip& chip, const SyncOptions& options) {
  resolve_calls(module);
  llvm::SmallVector<FuncOp> functions;
  for (FuncOp function : module.getOps<FuncOp>()) {
    if (function.isExternal()) continue;
    if (!function.getBody().hasOneBlock()) {
      throw CompileError("sync cannot be inserted into a function of several blocks; use scf",
                         ir::to_location(function.getLoc()));
    }
    functions.push_back(function);
  }
  llvm::StringMap<bool> callees;
  module.walk([&](mlir::func::CallOp call) { callees[call.getCallee()] |= may_get_aliases(call); });

  Surroundings surroundings{.family = chip.family(), .has_peers = functions.size() > 1};
  // A flag of one function may be up while another runs.
  IdSets shared_ids{};
  for (const FuncOp function : functions) {
    if (!options.barriers_only) name_slots(function, chip);
    llvm::append_range(surroundings.handed_over, tiles_handed_over(function));
    if (!callees.empty()) add_ids(shared_ids, ids_in_use(function, Scalars(function)));
  }

  for (FuncOp function : functions) {
    surroundings.may_alias = options.may_alias || callees.lookup(function.getName());
    const Scalars scalars(function);
    IdSets taken = reserved_ids(function, chip.family());
    add_ids(taken, callees.empty() ? ids_in_use(function, scalars) : shared_ids);
    const auto cores = cores_of(function);
    for (const std::optional<KernelKind> core : cores) {
      const auto place = [&] {
        Program program = read_program(function, scalars, surroundings, core);
        for (auto [free, used] : llvm::zip(program.free_ids, taken)) free = ~used;
        (options.barriers_only ? place_barriers : place_sync)(program);
        return program;
      };
      // Fewer ids cost overlap, and many flags are pruned after they have got one. So a pair of
      // pipes is held to fewer only if it turns out to use too many.
      Program program = place();
      while (options.is_for_ascend_c && !vacate_ascend_c_ids(program, taken)) program = place();
      write_sync(program, cores.size() > 1 ? core : std::nullopt);
    }
    function.walk([](pto::SyncSetOp signal) { signal->removeAttr(narrow_signal_attribute); });
  }
}

}  // namespace tw::ascend
