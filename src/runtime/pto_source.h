// The text of a .pto file, which all kernels that were loaded from it share.
#pragma once

#include <llvm/ADT/ScopeExit.h>

#include <atomic>

#include "runtime/pto_file.h"

namespace tw::runtime {

/// It keeps its last reading, so that working on each of its kernels reads it once. Safe to share
/// between threads: one that finds the reading lent out makes its own.
class PtoSource {
 public:
  PtoSource(std::string text, std::string file)
      : text_(std::move(text)), file_(std::move(file)), own_chip_(own_chip_of(text_)) {}
  ~PtoSource() { keep(nullptr); }

  const std::string& text() const { return text_; }
  const std::string& file() const { return file_; }
  const chip::Chip& own_chip() const { return own_chip_; }

  /// Lends a reading for that chip, or if it is null for the one that the text suits best. Throws
  /// as `PtoFile` does.
  template <class Function>
  auto with_reading(const chip::Chip* chip, Function function) const {
    std::unique_ptr<const PtoFile> reading(kept_.exchange(nullptr));
    if (chip == nullptr) {
      reading = std::make_unique<PtoFile>(text_, file_);
    } else if (!reading || &reading->chip() != chip) {
      reading.reset();
      reading = std::make_unique<PtoFile>(text_, file_, *chip);
    }
    const llvm::scope_exit give_back([&] { keep(std::move(reading)); });
    return function(*reading);
  }

 private:
  void keep(std::unique_ptr<const PtoFile> reading) const {
    reading.reset(kept_.exchange(reading.release()));
  }

  std::string text_;
  std::string file_;
  const chip::Chip& own_chip_;
  /// It owns this. A lock would have to be safe across a fork.
  mutable std::atomic<const PtoFile*> kept_ = nullptr;
};

}  // namespace tw::runtime
