// The rises of a flag or a counter that no wait has taken yet, oldest first.
#pragma once

#include <cstdint>
#include <optional>

#include "model/timing/fifo.h"

namespace tw::model {

template <class Rise>
class Rises {
 public:
  void add(const Rise& rise) {
    constexpr size_t max_kept = 1024;
    if (surplus_ == 0 && kept_.size() < max_kept) {
      kept_.push(rise);
    } else {
      ++surplus_;
      newest_ = rise;
    }
  }

  std::optional<Rise> take() {
    if (!kept_.empty()) return kept_.take();
    if (surplus_ == 0) return std::nullopt;
    --surplus_;
    return newest_;
  }

  void clear() { *this = {}; }

 private:
  Fifo<Rise> kept_;
  /// Only a faulty kernel leaves many. Those past a limit are counted, and are all the newest.
  int64_t surplus_ = 0;
  Rise newest_{};
};

}  // namespace tw::model
