// From a function to its row of nodes.

#include <llvm/ADT/TypeSwitch.h>

#include <map>
#include <unordered_map>

#include "ascend/sync/program.h"
#include "ir/diagnostics.h"
#include "support/text.h"

namespace tw::ascend::sync {
namespace {

namespace scf = mlir::scf;
using pto::KernelKind;

/// Beyond so many comparisons of windows, a tensor that has many counts as a whole.
constexpr int64_t max_comparisons = 200'000;
constexpr int many_windows = 64;

struct FlagUse {
  Sync::Kind kind;
  Pipe from;
  Pipe to;
  Interval id;
};

std::optional<FlagUse> flag_use(mlir::Operation* op, const Scalars& scalars) {
  const auto kind =
      llvm::isa<pto::SetFlagOp, pto::SetFlagDynOp>(op) ? Sync::Kind::Set : Sync::Kind::Wait;
  const auto use = [&](auto flag, Interval id) -> std::optional<FlagUse> {
    const Pipe from = flag.getSrcPipe().getValue();
    const Pipe to = flag.getDstPipe().getValue();
    if (from == to || from == Pipe::All || to == Pipe::All) return std::nullopt;
    return FlagUse{kind, from, to, id};
  };
  return llvm::TypeSwitch<mlir::Operation*, std::optional<FlagUse>>(op)
      .Case<pto::SetFlagOp, pto::WaitFlagOp>(
          [&](auto flag) { return use(flag, Interval::exactly(flag.getEventId().getValue())); })
      .Case<pto::SetFlagDynOp, pto::WaitFlagDynOp>(
          [&](auto flag) { return use(flag, scalars.range(flag.getEventId())); })
      .Default(std::nullopt);
}

llvm::hash_code hash_of(const Access& access) {
  if (const auto* tile = std::get_if<Extent>(&access.bytes)) {
    return llvm::hash_combine(access.pipe, access.use, tile->buffer, tile->begin, tile->run);
  }
  const auto& window = std::get<Window>(access.bytes);
  llvm::hash_code hash = llvm::hash_combine(access.pipe, access.use, window.root);
  const auto add = [&](const Linear& form) {
    hash = llvm::hash_combine(hash, form.constant, llvm::hash_combine_range(form.terms));
  };
  if (window.base) add(*window.base);
  for (const Window::Axis& axis : window.axes) add(axis.offset);
  return hash;
}

class Reader {
 public:
  Reader(mlir::func::FuncOp function, const Scalars& scalars, const Surroundings& surroundings,
         std::optional<KernelKind> core)
      : scalars_(scalars), accesses_(function, scalars, surroundings), core_(core) {
    program_.family = surroundings.family;
    function.walk([&](mlir::Operation* op) {
      const std::optional<FlagUse> use = flag_use(op, scalars);
      if (use && !use->id.is_point()) is_opaque_[pair_of(use->from, use->to)] = true;
    });
    if (read(function, max_comparisons)) return;
    for (const Class& each : program_.classes) {
      if (const auto* window = std::get_if<Window>(&each.access.bytes))
        ++window_counts_[window->root];
    }
    program_ = {.family = surroundings.family};
    classes_.clear();
    given_flags_.clear();
    read(function, std::numeric_limits<int64_t>::max());
  }

  Program take() { return std::move(program_); }

 private:
  bool read(mlir::func::FuncOp function, int64_t budget) {
    read_block(function.front(), none);
    program_.gaps.resize(program_.nodes.size());
    return find_conflicts(program_, accesses_.windows(), budget);
  }

  bool core_has(Pipe pipe) const {
    if (!core_ || pipe == Pipe::All) return true;
    return core_ == KernelKind::Cube ? chip::cube_core_has(pipe) : chip::vector_core_has(pipe);
  }

  /// Work that stands in no section goes to the core that has its tiles.
  bool runs_here(mlir::Operation* op) const {
    if (!core_ || op->getNumResults() != 0 || pto::instruction_of(op) == nullptr) return true;
    for (const chip::Place place : pto::places_of(op->getOperandTypes())) {
      if (place == chip::Place::Global || place == chip::Place::Register) continue;
      return (place == chip::Place::Vec) == (core_ == KernelKind::Vector);
    }
    return true;
  }

  Node& add_node(Node::Kind kind, mlir::Operation* op) {
    return program_.nodes.emplace_back(
        Node{.kind = kind, .op = op, .block = block_, .next = program_.node_count() + 1});
  }

  void read_block(mlir::Block& source, int owner) {
    const int outer = std::exchange(block_, static_cast<int>(program_.blocks.size()));
    program_.blocks.push_back({&source, owner, program_.node_count()});
    if (owner != none) program_.nodes[owner].blocks.push_back(block_);
    for (mlir::Operation& op : source) {
      if (op.getNumRegions() != 0) {
        read_statement(&op);
      } else if (!read_sync(&op) && runs_here(&op)) {
        read_work(&op);
      }
    }
    program_.blocks[block_].end = program_.node_count();
    add_node(Node::Kind::Close, nullptr);
    block_ = outer;
  }

  void read_statement(mlir::Operation* op) {
    if (!llvm::isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
                   pto::SectionCubeOp, pto::SectionVectorOp>(op) ||
        llvm::any_of(op->getRegions(),
                     [](mlir::Region& region) { return llvm::hasNItemsOrMore(region, 2); })) {
      throw CompileError(
          cat("sync cannot be inserted around this ", op->getName().getStringRef().str(),
              "; use scf.for, scf.while and scf.if"),
          ir::to_location(op->getLoc()));
    }
    if (core_ && (core_ == KernelKind::Cube ? llvm::isa<pto::SectionVectorOp>(op)
                                            : llvm::isa<pto::SectionCubeOp>(op))) {
      return;
    }
    llvm::MutableArrayRef<mlir::Region> regions = op->getRegions();
    Interval trips{1, llvm::isa<scf::WhileOp>(op) ? Interval::far : 1};
    if (auto loop = llvm::dyn_cast<scf::ForOp>(op)) trips = scalars_.trips(loop);
    auto branch = llvm::dyn_cast<scf::IfOp>(op);
    if (const auto condition =
            branch ? scalars_.constant(branch.getCondition(), known_) : std::nullopt) {
      regions = regions.slice(*condition != 0 ? 0 : 1, 1);
    }
    if (trips.high == 0) return;

    const int index = program_.node_count();
    const size_t first_block = program_.blocks.size();
    add_node(trips.high > 1 ? Node::Kind::Loop : Node::Kind::Branch, op);
    if (is_loop(op)) loops_.push_back(op);
    bool may_be_skipped = trips.low == 0;
    for (mlir::Region& region : regions) {
      may_be_skipped = may_be_skipped || region.empty();
      if (region.empty()) continue;
      const AtomValues outer = known_;
      if (branch) scalars_.assume(branch.getCondition(), 1 - region.getRegionNumber(), known_);
      read_block(region.front(), index);
      known_ = outer;
    }
    if (is_loop(op)) loops_.pop_back();

    Node& node = program_.nodes[index];
    node.next = program_.node_count();
    node.may_be_skipped = may_be_skipped;
    node.holds_loop = node.kind == Node::Kind::Loop;
    bool is_empty = true;
    for (const int block : node.blocks) {
      const Block& inner = program_.blocks[block];
      for (int at = inner.begin; at < inner.end; at = program_.nodes[at].next) {
        node.pipes |= program_.nodes[at].pipes;
        node.holds_loop = node.holds_loop || program_.nodes[at].holds_loop;
        node.holds_call = node.holds_call || program_.nodes[at].holds_call;
        is_empty = false;
      }
    }
    if (is_empty) {
      program_.nodes.resize(index);
      program_.blocks.resize(first_block);
    }
  }

  bool read_sync(mlir::Operation* op) {
    Sync sync;
    if (const std::optional<FlagUse> use = flag_use(op, scalars_)) {
      const int pair = pair_of(use->from, use->to);
      // Where an id is not known, any set of the pair may be the one that serves a wait.
      if (is_opaque_[pair] || !core_has(use->from) || !core_has(use->to) || use->id.low < 0 ||
          use->id.low >= chip::flags_per_pair) {
        return true;
      }
      const int id = static_cast<int>(use->id.low);
      const auto [known, is_new] = given_flags_.try_emplace({pair, id}, program_.flag_count());
      if (is_new) program_.add({use->from, use->to, id, true});
      sync = use->kind == Sync::Kind::Set ? program_.set_of(known->second)
                                          : program_.wait_of(known->second);
    } else if (auto barrier = llvm::dyn_cast<pto::BarrierOp>(op)) {
      sync.pipe = barrier.getPipe().getValue();
      if (sync.pipe == Pipe::S) return true;
    } else if (!drains_all_pipes(op)) {
      return false;
    }
    add_node(Node::Kind::Sync, op).sync = sync;
    return true;
  }

  bool drains_all_pipes(mlir::Operation* op) const {
    const chip::Instruction* row = pto::instruction_of(op);
    return llvm::isa<pto::SyncAllOp, pto::FenceOp>(op) ||
           (row != nullptr && row->form == chip::Form::Print && runs_here(op));
  }

  void read_work(mlir::Operation* op) {
    if (llvm::isa<mlir::func::CallOp>(op)) {
      add_node(Node::Kind::Work, op).holds_call = true;
      return;
    }
    const llvm::SmallVector<Access, 3> accesses = accesses_.of(op);
    if (accesses.empty() || !core_has(accesses.front().pipe)) return;
    const int index = program_.node_count();
    Node& node = add_node(Node::Kind::Work, op);
    node.pipes = 1U << index_of(accesses.front().pipe);
    for (const Access& access : accesses) {
      const int number = class_of(access);
      if (llvm::is_contained(node.classes, number)) continue;
      node.classes.push_back(number);
      program_.classes[number].nodes.push_back(index);
    }
  }

  int class_of(const Access& access) {
    Class wanted{access};
    if (const auto* window = std::get_if<Window>(&access.bytes)) {
      if (window_counts_.lookup(window->root) > many_windows) {
        wanted.access.bytes = Window{window->root};
      } else {
        wanted.loops = loops_;
      }
    }
    const size_t hash =
        llvm::hash_combine(hash_of(wanted.access), llvm::hash_combine_range(wanted.loops));
    for (const auto& [key, number] : llvm::make_range(classes_.equal_range(hash))) {
      const Class& known = program_.classes[number];
      if (known.access == wanted.access && known.loops == wanted.loops) return number;
    }
    program_.classes.push_back(std::move(wanted));
    return classes_.emplace(hash, program_.classes.size() - 1)->second;
  }

  const Scalars& scalars_;
  Accesses accesses_;
  std::optional<KernelKind> core_;
  Program program_;
  int block_ = none;
  llvm::SmallVector<mlir::Operation*, 2> loops_;
  /// From the conditions of the branches around the block.
  AtomValues known_;
  std::unordered_multimap<size_t, int> classes_;
  std::map<std::pair<int, int>, int> given_flags_;
  std::array<bool, pair_count> is_opaque_{};
  /// For each tensor, once there are too many to compare.
  llvm::DenseMap<mlir::Value, int> window_counts_;
};

}  // namespace

IdSets ids_in_use(mlir::func::FuncOp function, const Scalars& scalars) {
  IdSets ids{};
  function.walk([&](mlir::Operation* op) {
    const std::optional<FlagUse> use = flag_use(op, scalars);
    for (int id = 0; use && id < chip::flags_per_pair; ++id) {
      if (id >= use->id.low && id <= use->id.high) ids[pair_of(use->from, use->to)] |= 1U << id;
    }
  });
  return ids;
}

Program read_program(mlir::func::FuncOp function, const Scalars& scalars,
                     const Surroundings& surroundings, std::optional<KernelKind> core) {
  return Reader(function, scalars, surroundings, core).take();
}

}  // namespace tw::ascend::sync
