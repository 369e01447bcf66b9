// Gives facts their bits, as a compiler gives values registers. A fact matters only from the first
// statement that makes or needs it to the last, and is forgotten there. So a state is as wide as
// the busiest part of the program needs, however long the program is.

#include <map>
#include <numeric>
#include <queue>

#include "ascend/sync/steps.h"

namespace tw::ascend::sync {
namespace {

class Scopes {
 public:
  explicit Scopes(const Program& program) : program_(program), outermost_(program.nodes.size()) {
    for (int at = 0; at < program.node_count();) {
      const Node& node = program.nodes[at];
      const int end = node.kind == Node::Kind::Loop ? node.next : at + 1;
      std::fill(outermost_.begin() + at, outermost_.begin() + end, at);
      at = end;
    }
  }

  /// Widens to two nodes of one block that is in no loop. Every path from a node of the lifetime
  /// comes to the second, and none leads back from there.
  std::pair<int, int> around(const Lifetime& lifetime) const {
    int first = outermost_[lifetime.first];
    while (program_.blocks[program_.nodes[first].block].end < lifetime.last) {
      first = program_.blocks[program_.nodes[first].block].owner;
    }
    const int last = program_.statement_in(program_.nodes[first].block, lifetime.last);
    const Node& node = program_.nodes[last];
    return {first, node.kind == Node::Kind::Close ? last : node.next};
  }

 private:
  const Program& program_;
  /// For each node, the outermost loop that holds it, or else itself.
  std::vector<int> outermost_;
};

}  // namespace

FactBits share_bits(const Program& program, llvm::MutableArrayRef<Lifetime> lifetimes) {
  const Scopes scopes(program);
  for (Lifetime& each : lifetimes) std::tie(each.first, each.last) = scopes.around(each);
  std::vector<int> order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int index) { return std::pair(lifetimes[index].first, index); });

  FactBits bits;
  bits.forgotten.resize(program.nodes.size());
  // For each pipe and count: the node at which a run of bits comes free, and its first bit.
  using Run = std::pair<int, int>;
  std::map<std::pair<Pipe, int>, std::priority_queue<Run, std::vector<Run>, std::greater<>>> taken;
  for (const int index : order) {
    Lifetime& each = lifetimes[index];
    auto& runs = taken[{each.pipe, each.count}];
    if (!runs.empty() && runs.top().first < each.first) {
      each.bit = runs.top().second;
      runs.pop();
    } else {
      each.bit = static_cast<int>(bits.owners.size());
      bits.owners.insert(bits.owners.end(), each.count, each.pipe);
    }
    runs.emplace(each.last, each.bit);
    llvm::append_range(bits.forgotten[each.last], llvm::seq(each.bit, each.bit + each.count));
  }
  return bits;
}

void number_facts(Program& program) {
  std::vector<Lifetime> lifetimes;
  std::vector<int> lifetime_of(program.classes.size(), none);
  for (const Class& later : program.classes) {
    for (const Need& need : later.needs) {
      const Class& earlier = program.classes[need.earlier];
      if (lifetime_of[need.earlier] == none) {
        lifetime_of[need.earlier] = static_cast<int>(lifetimes.size());
        lifetimes.push_back({earlier.nodes.front(), earlier.nodes.back(), earlier.access.pipe,
                             static_cast<int>(earlier.loops.size()) + 1});
      }
      Lifetime& lifetime = lifetimes[lifetime_of[need.earlier]];
      lifetime.first = std::min(lifetime.first, later.nodes.front());
      lifetime.last = std::max(lifetime.last, later.nodes.back());
    }
  }
  program.facts = share_bits(program, lifetimes);

  llvm::DenseMap<mlir::Operation*, Node*> loops;
  for (Node& node : program.nodes) {
    if (node.kind == Node::Kind::Loop) loops[node.op] = &node;
  }
  for (auto [each, lifetime] : llvm::zip(program.classes, lifetime_of)) {
    for (const Need& need : each.needs) {
      const int fact = lifetimes[lifetime_of[need.earlier]].bit + need.level;
      each.needed.resize(std::max(each.needed.size(), words_for(fact + 1)));
      add(each.needed, fact);
    }
    if (lifetime == none) continue;
    each.first_fact = lifetimes[lifetime].bit;
    for (const auto [level, loop] : llvm::enumerate(each.loops)) {
      Node* node = loops.lookup(loop);
      const int aged = each.first_fact + static_cast<int>(level);
      for (int fact = aged + 1; node != nullptr && fact <= each.newest_fact(); ++fact) {
        node->ageing.emplace_back(fact, aged);
      }
    }
  }
}

}  // namespace tw::ascend::sync
