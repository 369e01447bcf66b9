// Routes cross-core signals from their senders to the counters of their receivers.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "model/topology.h"

namespace tw::model {

/// A signal carries a `Payload`, which has `join(other)`: what its senders knew, or when they sent.
template <class Payload>
class Switchboard {
 public:
  explicit Switchboard(const Topology& topology) : topology_(topology) {}

  /// If this signal is the last of its group, calls `deliver(core, counter, joined payloads)` for
  /// each receiver. The id must exist in its scope. Returns how far the core is ahead of its group.
  template <class Deliver>
  size_t send(int core, SignalScope scope, int id, const Payload& payload, Deliver deliver) {
    const Route route = route_of(core, scope, id);
    Group& group = groups_[{scope, route.senders.first, id}];
    group.sent.resize(route.senders.count);
    const size_t turn = group.sent[route.senders.index_of(core)]++ - group.delivered;
    if (turn == group.open.size()) {
      group.open.push_back({payload, 0});
    } else {
      group.open[turn].payload.join(payload);
    }
    if (++group.open[turn].arrived < route.senders.count) return turn + 1;
    for (int i = 0; i < route.receivers.count; ++i) {
      deliver(route.receivers.at(i), route.counter, group.open.front().payload);
    }
    group.open.pop_front();
    ++group.delivered;
    return 0;
  }

  /// Calls `visit(payload, counter, silent cores)` for the oldest signal of each group that is
  /// incomplete.
  template <class Visitor>
  void for_each_incomplete(Visitor visit) const {
    for (const auto& [key, group] : groups_) {
      if (group.open.empty()) continue;
      const auto& [scope, first, id] = key;
      const Route route = route_of(first, scope, id);
      std::vector<int> silent;
      for (int i = 0; i < route.senders.count; ++i) {
        if (group.sent[i] == group.delivered) silent.push_back(route.senders.at(i));
      }
      visit(group.open.front().payload, route.counter, silent);
    }
  }

 private:
  /// `count` cores from `first` on: `width` in a row from each block.
  struct Cores {
    int first = 0;
    int count = 1;
    int width = 2;
    int block_cores = 3;

    int at(int index) const { return first + (index / width * block_cores) + (index % width); }
    int index_of(int core) const {
      return ((core - first) / block_cores * width) + ((core - first) % block_cores);
    }
  };

  struct Route {
    Cores senders;
    Cores receivers;
    int counter;
  };

  struct Meeting {
    Payload payload;
    int arrived;
  };

  struct Group {
    std::vector<size_t> sent;
    size_t delivered = 0;
    std::deque<Meeting> open;
  };

  Route route_of(int core, SignalScope scope, int id) const {
    const int block_cores = topology_.shape.cores();
    const int cube = topology_.slot_of(core) * block_cores;
    const bool leads = core == cube;
    const Cores vectors{cube + 1, topology_.shape.vector_cores};
    switch (scope) {
      case SignalScope::AllOfKind: {
        const int width = leads ? 1 : vectors.count;
        const Cores all{leads ? 0 : 1, topology_.slots * width, width, block_cores};
        return {all, all, id};
      }
      case SignalScope::VectorPair: {
        // Without a cube core, neighbouring blocks share one.
        const int even = core / 2 * 2;
        const Cores pair = leads ? Cores{even, std::min(2, topology_.cores() - even)} : vectors;
        return {pair, pair, id};
      }
      case SignalScope::CubeVectors:
        return leads ? Route{{cube}, vectors, id} : Route{vectors, {cube}, id};
      case SignalScope::Mail: return {{core}, {0, topology_.cores(), 1, 1}, counter_count + id};
      case SignalScope::OneToOne: break;
    }
    if (!leads) return {{core}, {cube}, one_to_one_counters + id + (16 * (core - vectors.first))};
    const int receiver = id / 16;
    return {{cube},
            {vectors.first + receiver, receiver < vectors.count ? 1 : 0},
            one_to_one_counters + (id % 16)};
  }

  Topology topology_;
  std::map<std::tuple<SignalScope, int, int>, Group> groups_;
};

}  // namespace tw::model
