// One core's share of a function, reduced to what sync depends on, and the sync that is added.
//
// Statements stand in one row, in the order of the text: a loop or a branch is a node that opens
// it, then each of its blocks with a node that closes the block. Gap n lies before node n, and
// added sync stands in the gaps. The function itself changes only once that is final.
//
// A "fact" says that an access has been issued and may not be complete. All accesses with the same
// pipe, use and bytes share one. An access to global memory has one more for each loop around it,
// for what earlier trips of that loop have issued.
#pragma once

#include <array>

#include "ascend/sync/accesses.h"
#include "ascend/sync/facts.h"
#include "chip/rules.h"

namespace tw::ascend::sync {

inline constexpr int pipe_count = static_cast<int>(Pipe::All);
inline constexpr int pair_count = pipe_count * pipe_count;
/// Stands for no node, flag, fact or id.
inline constexpr int none = -1;

/// For each ordered pair of pipes, a bit for each flag id.
using IdSets = std::array<uint8_t, pair_count>;

constexpr int index_of(Pipe pipe) { return static_cast<int>(pipe); }
constexpr int pair_of(Pipe from, Pipe to) { return (index_of(from) * pipe_count) + index_of(to); }

struct Flag {
  Pipe from;
  Pipe to;
  int id = none;
  /// The function came with it.
  bool is_given = false;
  /// It is up while a buffer is idle. Any other flag that is added has one set and one wait.
  bool guards_buffer = false;

  int pair() const { return pair_of(from, to); }
};

struct Sync {
  enum class Kind : uint8_t { Set, Wait, Barrier };

  Kind kind = Kind::Barrier;
  /// The pipe that executes it.
  Pipe pipe = Pipe::All;
  int flag = none;
  /// A removed set or wait orders nothing, and a removed barrier does nothing.
  bool is_removed = false;
};

struct Need {
  /// A class.
  int earlier;
  /// Which of its facts.
  int level;
};

/// Accesses that are alike.
struct Class {
  Access access;
  /// The loops around it, from the outermost. Empty for a tile, which does not tell trips apart.
  llvm::SmallVector<mlir::Operation*, 2> loops;
  std::vector<int> nodes;
  /// What must be complete before it starts, and the same as facts.
  llvm::SmallVector<Need, 2> needs;
  Facts needed;
  /// The first of its facts, if anything depends on it. Fact `first_fact + n` is about executions
  /// in the current trip of the n outermost loops, and in an earlier trip of the next.
  int first_fact = none;

  int newest_fact() const { return first_fact + static_cast<int>(loops.size()); }
};

struct Node {
  enum class Kind : uint8_t {
    Work,
    Sync,
    Branch,  ///< Runs one of its blocks.
    Loop,    ///< Runs its blocks in turn, and may leave after the first.
    Close,
  };

  Kind kind = Kind::Work;
  /// Null for a `Close`.
  mlir::Operation* op = nullptr;
  int block = 0;
  /// The gap after the whole statement.
  int next = 0;
  /// A bit for each pipe that works in the statement.
  uint8_t pipes = 0;
  bool holds_loop = false;
  /// Of a function that stays a call, and has flags of its own.
  bool holds_call = false;
  bool may_be_skipped = false;

  Sync sync;
  llvm::SmallVector<int, 3> classes;
  llvm::SmallVector<int, 2> blocks;
  /// The facts that become others when a loop starts its next trip.
  std::vector<std::pair<int, int>> ageing;

  bool has_blocks() const { return kind == Kind::Branch || kind == Kind::Loop; }
};

struct Block {
  mlir::Block* source = nullptr;
  /// The node that opens its statement.
  int owner = none;
  /// Its first and its last gap.
  int begin = 0;
  int end = 0;
};

/// Facts that never matter at the same time may have the same bit.
struct FactBits {
  /// The pipe whose work each bit is about.
  std::vector<Pipe> owners;
  /// For each node, the bits that are cleared there.
  std::vector<llvm::SmallVector<int, 2>> forgotten;
};

struct Program {
  chip::Family family = chip::Family::A2A3;
  std::vector<Node> nodes;
  /// The first is the function's.
  std::vector<Block> blocks;
  std::vector<Class> classes;
  FactBits facts;

  std::vector<Flag> flags;
  std::vector<llvm::SmallVector<Sync, 2>> gaps;
  /// The ids that added flags may take.
  IdSets free_ids{};

  int node_count() const { return static_cast<int>(nodes.size()); }
  int flag_count() const { return static_cast<int>(flags.size()); }
  int id_count(int pair) const { return std::popcount(free_ids[pair]); }

  /// The statement of a block that holds a node.
  int statement_in(int block, int node) const {
    while (nodes[node].block != block) node = blocks[nodes[node].block].owner;
    return node;
  }

  int add(Flag flag) {
    flags.push_back(flag);
    return flag_count() - 1;
  }
  Sync set_of(int flag) const { return {Sync::Kind::Set, flags[flag].from, flag}; }
  Sync wait_of(int flag) const { return {Sync::Kind::Wait, flags[flag].to, flag}; }

  /// A set goes first in its gap, right behind the work that it follows.
  void add_set(int flag, int gap) { gaps[gap].insert(gaps[gap].begin(), set_of(flag)); }
  void add_wait(int flag, int gap) { gaps[gap].push_back(wait_of(flag)); }
};

/// The ids that a function's own flags may have.
IdSets ids_in_use(mlir::func::FuncOp function, const Scalars& scalars);

/// With a `core`, leaves out what the other kind of core runs. Throws CompileError for an
/// operation whose regions it does not know.
Program read_program(mlir::func::FuncOp function, const Scalars& scalars,
                     const Surroundings& surroundings, std::optional<pto::KernelKind> core);

/// Gives each class its needs. False, with that half done, if it takes more than `budget`
/// comparisons of windows.
bool find_conflicts(Program& program, const Windows& windows, int64_t budget);

/// Puts the added sync into the function. With a `core`, what stands in no section gets one.
void write_sync(const Program& program, std::optional<pto::KernelKind> core);

}  // namespace tw::ascend::sync
