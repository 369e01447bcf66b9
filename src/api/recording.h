// The kernel that a thread is recording from C++.
#pragma once

#include "frontend/builder.h"
#include "tilewright/detail/recording.h"

namespace tw::api {

/// While it lives, the calls of `detail::record` on this thread go to its builder.
class Recording {
 public:
  Recording(std::string_view kernel_name, const Location& location);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// This thread's recording, or null.
  static Recording* current();
  /// This thread's recording, set to record at `where` or, if that is empty, where it last did.
  /// Throws if there is none.
  static Recording& at(detail::Where where);

  frontend::Builder& builder() { return builder_; }

  detail::Handle wrap(mlir::Value value);
  std::vector<detail::Handle> wrap(llvm::ArrayRef<mlir::Value> values);

  // These throw for a value of another kernel, or of a loop or branch that has ended.
  mlir::Value unwrap(detail::Handle handle);
  frontend::Operand unwrap(const detail::Operand& operand);
  frontend::Values unwrap(detail::Handles handles);
  llvm::SmallVector<frontend::Operand> unwrap(detail::Operands operands);

  /// Does nothing for a stale handle.
  void set_name(detail::Handle handle, std::string_view name);

  void open_scope();
  void close_scope() { scopes_.pop_back(); }
  uint64_t scope() const { return scopes_.back(); }
  void check_assignment(uint64_t scope, detail::Handle value) const;

  size_t checkpoint();
  /// The handles made since the checkpoint become stale.
  void roll_back(size_t checkpoint);

 private:
  struct Checkpoint {
    frontend::Builder::Position position;
    size_t values;
    size_t scopes;
  };

  uint64_t id() const { return scopes_.front(); }

  frontend::Builder builder_;
  std::vector<mlir::Value> values_;
  /// The open scopes, from the kernel inwards. Their numbers are unique in the process.
  std::vector<uint64_t> scopes_;
  std::vector<Checkpoint> checkpoints_;
  /// A kernel's function may itself record a kernel.
  Recording* outer_;
};

}  // namespace tw::api
