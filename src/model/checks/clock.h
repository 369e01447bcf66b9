// Vector clocks, which say what is certain to have ended before an instruction starts.
//
// Each pipe numbers its instructions from 1. A clock holds, for every pipe, the number up to which
// all its work is known to be done. Flags, barriers and signals carry clocks from pipe to pipe, so
// what a clock says holds however the pipes are interleaved.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "model/topology.h"

namespace tw::model {

using chip::Pipe;
using Epoch = int64_t;

/// An epoch for each pipe of one core.
struct Epochs {
  /// The last counts the waits that the scalar unit has passed. Unlike its loads and stores, those
  /// come before whatever it issues next.
  std::array<Epoch, pipe_count + 1> lanes{};

  Epoch& operator[](Pipe pipe) { return lanes[static_cast<size_t>(pipe)]; }
  Epoch operator[](Pipe pipe) const { return lanes[static_cast<size_t>(pipe)]; }
  bool operator==(const Epochs&) const = default;

  void join(const Epochs& other) {
    for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = std::max(lanes[i], other.lanes[i]);
  }
};

/// The lane of `Epochs` that counts a pipe's waits.
constexpr Pipe wait_lane(Pipe pipe) { return pipe == Pipe::S ? Pipe::All : pipe; }

/// Epochs for each core of a launch. Only a signal changes them, so clocks share them.
using ChipEpochs = std::shared_ptr<const std::vector<Epochs>>;

inline void join(ChipEpochs& into, const ChipEpochs& other) {
  if (into == other || !other) return;
  if (!into) {
    into = other;
    return;
  }
  std::vector<Epochs> joined = *into;
  for (size_t core = 0; core < joined.size(); ++core) joined[core].join((*other)[core]);
  // Taking the other's pointer when we can makes the next join between the two a comparison.
  if (joined == *other) {
    into = other;
  } else {
    into = std::make_shared<std::vector<Epochs>>(std::move(joined));
  }
}

struct Clock {
  Epochs own;
  /// Null until a signal has come.
  ChipEpochs others;

  void join(const Clock& other) {
    own.join(other.own);
    if (others != other.others) model::join(others, other.others);
  }

  /// As the other cores will know it, if it is that of `core`.
  ChipEpochs shared_by(int core, size_t cores) const {
    auto epochs = others ? std::make_shared<std::vector<Epochs>>(*others)
                         : std::make_shared<std::vector<Epochs>>(cores);
    (*epochs)[core] = own;
    return epochs;
  }

  Epoch of_other(int core, Pipe pipe) const { return others ? (*others)[core][pipe] : 0; }
};

}  // namespace tw::model
