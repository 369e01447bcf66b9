// The tensors of a launch of native code. That has only addresses, so a pointer that has run out of
// one array must not land in the next. Arrays that lie near each other are copied apart for the
// run.
#pragma once

#include <span>
#include <vector>

#include "model/launch.h"
#include "support/pages.h"

namespace tw::toolchain {

class Tensors {
 public:
  /// Those that overlap become one.
  void add(model::Tensor tensor);
  /// Throws UsageError if there is no room.
  void move_apart();
  void copy_back() const;

  /// Where the kernel finds an array that has been added.
  std::byte* moved(std::span<std::byte> bytes) const;
  std::vector<model::Tensor> for_model() const;

 private:
  struct Group {
    model::Tensor tensor;
    Pages copy;

    std::byte* begin() const { return tensor.bytes.data(); }
    std::byte* end() const { return begin() + tensor.bytes.size(); }
  };

  std::vector<Group> groups_;
};

}  // namespace tw::toolchain
