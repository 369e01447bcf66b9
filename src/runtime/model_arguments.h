// A launch's arguments as a PTO kernel takes them. docs/pto.md gives the order.
#pragma once

#include "interpreter/run.h"
#include "runtime/program.h"

namespace tw::runtime {

/// PTO addresses only rows of neighbouring elements that follow each other in memory. A tile
/// kernel gets a dense copy of any other view. This keeps the buffers alive.
class ModelArguments {
 public:
  /// What a pointer among the values points to.
  struct Tensor {
    detail::RawView view;
    bool is_written;
    /// C++ takes these bytes by value.
    bool is_struct;
  };

  /// The arguments must have been checked. Throws UsageError if a copy could change the result.
  ModelArguments(const Program& program, std::span<const detail::Argument> arguments);

  std::span<const interpreter::Argument> values() const { return values_; }
  std::span<const Tensor> tensors() const { return tensors_; }
  /// Whether the kernel may write bytes that it also reaches through another argument.
  bool may_alias() const { return may_alias_; }
  bool has_copies() const { return !copies_.empty(); }
  void copy_in() const;
  void copy_out() const;

 private:
  struct Copy {
    detail::RawView original;
    detail::RawView dense;
    bool is_written;
  };

  detail::RawView copy_of(const Program& program, size_t index);

  std::vector<detail::Argument> held_;
  std::vector<Copy> copies_;
  std::vector<interpreter::Argument> values_;
  std::vector<Tensor> tensors_;
  bool may_alias_ = false;
};

}  // namespace tw::runtime
