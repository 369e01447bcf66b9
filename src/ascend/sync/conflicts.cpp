// Which accesses must wait for which: those that share bytes, of which one writes, and that the
// hardware does not keep apart. A sweep over the addresses finds the tiles worth comparing. Windows
// are compared in groups, and one by one only where those overlap.

#include <llvm/ADT/MapVector.h>

#include "ascend/sync/program.h"

namespace tw::ascend::sync {
namespace {

/// What CANN's compiler leaves to a kernel in Ascend C.
bool is_left_to_author(Pipe earlier, Pipe later) {
  return earlier != Pipe::S && later != Pipe::S && (earlier != Pipe::V || later != Pipe::V);
}

/// Whether `later` must wait for `earlier` if they share bytes.
bool must_follow(const Access& earlier, const Access& later, chip::Family family) {
  if (earlier.use == Use::Release || later.use == Use::Acquire) return false;
  if (earlier.use == Use::Acquire || later.use == Use::Release) return earlier.pipe != later.pipe;
  if (earlier.use == later.use && earlier.use != Use::Write) return false;
  if (earlier.is_manual && later.is_manual && is_left_to_author(earlier.pipe, later.pipe)) {
    return false;
  }
  if (earlier.pipe != later.pipe) return true;
  if (std::holds_alternative<Window>(earlier.bytes)) return earlier.pipe != Pipe::S;
  if (earlier.is_hidden && later.is_hidden) return false;
  const chip::SamePipeRule& rule = chip::same_pipe_rule(family, earlier.pipe);
  return (earlier.is_long ? rule.after_long : rule.usual) != chip::Verdict::Ordered;
}

/// Some of a tensor's classes, which are neighbours in the text: one, or two smaller groups.
struct Group {
  /// The first of them.
  int number;
  /// Holds all their windows.
  Window cover;
  Interval reach;
  bool only_reads;
  bool has_same_loops = true;
  int size = 1;
  std::array<int, 2> halves = {none, none};
};

class Conflicts {
 public:
  Conflicts(Program& program, const Windows& windows, int64_t budget)
      : program_(program), windows_(windows), budget_(budget) {}

  bool find() {
    llvm::MapVector<std::pair<int, int>, std::vector<int>> buffers;
    llvm::MapVector<mlir::Value, std::vector<int>> tensors;
    for (int number = 0; number < std::ssize(program_.classes); ++number) {
      const auto& bytes = program_.classes[number].access.bytes;
      if (const auto* tile = std::get_if<Extent>(&bytes)) {
        buffers[{static_cast<int>(tile->memory), tile->buffer}].push_back(number);
      } else {
        tensors[std::get<Window>(bytes).root].push_back(number);
      }
    }
    for (auto& [key, numbers] : buffers) sweep(numbers);
    std::vector<int> roots;
    for (const auto& [tensor, numbers] : tensors) {
      roots.push_back(make_group(numbers));
      for (const int other : roots) {
        if (windows_.may_share_root(groups_[other].cover, {tensor})) compare(other, roots.back());
      }
    }
    return budget_ >= 0;
  }

 private:
  const Extent& tile_of(int number) const {
    return std::get<Extent>(program_.classes[number].access.bytes);
  }

  void sweep(std::vector<int>& numbers) {
    std::ranges::sort(numbers, {},
                      [&](int number) { return std::pair(tile_of(number).begin, number); });
    for (size_t i = 0; i < numbers.size(); ++i) {
      const Extent& tile = tile_of(numbers[i]);
      for (size_t j = i; j < numbers.size() && tile_of(numbers[j]).begin < tile.end(); ++j) {
        if (!tile.overlaps(tile_of(numbers[j]))) continue;
        need(numbers[i], numbers[j], 0);
        if (j != i) need(numbers[j], numbers[i], 0);
      }
    }
  }

  int make_group(llvm::ArrayRef<int> numbers) {
    if (numbers.size() == 1) {
      const Access& access = program_.classes[numbers[0]].access;
      const auto& window = std::get<Window>(access.bytes);
      groups_.push_back({numbers[0], window, windows_.reach(window), access.use == Use::Read});
    } else {
      const std::array halves = {make_group(numbers.take_front(numbers.size() / 2)),
                                 make_group(numbers.drop_front(numbers.size() / 2))};
      const Group& a = groups_[halves[0]];
      const Group& b = groups_[halves[1]];
      groups_.push_back({a.number, cover(a.cover, b.cover), hull(a.reach, b.reach),
                         a.only_reads && b.only_reads,
                         a.has_same_loops && b.has_same_loops && loops_of(a) == loops_of(b),
                         a.size + b.size, halves});
    }
    return static_cast<int>(groups_.size()) - 1;
  }

  llvm::ArrayRef<mlir::Operation*> loops_of(const Group& group) const {
    return program_.classes[group.number].loops;
  }

  /// Calls `visit` with each level of the earlier group's facts at which the two may overlap, until
  /// it returns true.
  bool any_overlap(const Group& earlier, const Group& later,
                   llvm::function_ref<bool(int)> visit) const {
    const auto loops = loops_of(earlier);
    const int common =
        static_cast<int>(std::ranges::mismatch(loops, loops_of(later)).in1 - loops.begin());
    for (int level = 0; level < common; ++level) {
      if (windows_.may_overlap(earlier.cover, later.cover, {level, loops[level]}) && visit(level)) {
        return true;
      }
    }
    const bool may_precede =
        earlier.size + later.size > 2 || program_.classes[earlier.number].nodes.front() <
                                             program_.classes[later.number].nodes.back();
    return may_precede && windows_.may_overlap(earlier.cover, later.cover, {common}) &&
           llvm::any_of(llvm::seq_inclusive(common, static_cast<int>(loops.size())), visit);
  }

  void compare(int first, int second) {
    const Group& a = groups_[first];
    const Group& b = groups_[second];
    const bool are_apart =
        a.cover.root == b.cover.root && (a.reach.high < b.reach.low || b.reach.high < a.reach.low);
    if (are_apart || (a.only_reads && b.only_reads) || --budget_ < 0) return;
    if (a.size == 1 && b.size == 1) {
      order(a, b);
      if (first != second) order(b, a);
    } else if (first == second) {
      compare(a.halves[0], a.halves[0]);
      compare(a.halves[0], a.halves[1]);
      compare(a.halves[1], a.halves[1]);
    } else if (const auto stop = [](int) { return true; }; !a.has_same_loops || !b.has_same_loops ||
                                                           any_overlap(a, b, stop) ||
                                                           any_overlap(b, a, stop)) {
      for (const int half : (a.size > b.size ? a : b).halves)
        compare(half, a.size > b.size ? second : first);
    }
  }

  void order(const Group& earlier, const Group& later) {
    any_overlap(earlier, later, [&](int level) {
      need(earlier.number, later.number, level);
      return false;
    });
  }

  void need(int first, int second, int level) {
    Class& later = program_.classes[second];
    if (must_follow(program_.classes[first].access, later.access, program_.family)) {
      later.needs.push_back({first, level});
    }
  }

  Program& program_;
  const Windows& windows_;
  /// How many more groups may be compared.
  int64_t budget_;
  std::vector<Group> groups_;
};

}  // namespace

bool find_conflicts(Program& program, const Windows& windows, int64_t budget) {
  return Conflicts(program, windows, budget).find();
}

}  // namespace tw::ascend::sync
