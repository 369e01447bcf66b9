// A card, and memory on it. Everything here is safe from any thread, and throws UsageError.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>

#include "chip/chip.h"

namespace tw::npu {

/// How many cards this process can see. None is an error.
int count_cards();

/// Works in the card's default context, and never resets it. torch_npu takes over a context that it
/// finds on its thread, and setting a card up again takes seconds.
class Card {
 public:
  /// All who open one card share it, until the process ends.
  static std::shared_ptr<const Card> open(int index);
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;

  int index() const { return index_; }
  /// The chip to compile for: the named one, if any, which must have this card's architecture.
  const chip::Chip& chip(const chip::Chip* named) const;
  /// The chip's, unless the card has fewer, as a variant or a slice of one does.
  int cube_cores(const chip::Chip& chip) const { return std::min(chip.cube_cores, cube_cores_); }
  int vector_cores(const chip::Chip& chip) const {
    return std::min(chip.vector_cores, vector_cores_);
  }

  /// These wait for no kernel.
  void write(void* on_card, const void* source, size_t bytes) const;
  void read(void* destination, const void* on_card, size_t bytes) const;
  void copy(void* on_card, const void* also_on_card, size_t bytes) const;
  void clear(void* on_card, size_t bytes) const;

  /// For signals between the cores of an A2 or A3.
  uint64_t sync_address() const;

  /// Makes the card's context the thread's for these calls.
  void enter(const std::function<void()>& calls) const;
  /// The same for a destructor. A failure is logged.
  void release(const std::function<void()>& calls) const noexcept;

 private:
  explicit Card(int index);

  int index_;
  void* context_ = nullptr;
  std::string soc_;
  int cube_cores_;
  int vector_cores_;
};

/// Its contents are undefined. It must outlive the kernels that use it.
class Memory {
 public:
  Memory(std::shared_ptr<const Card> card, size_t bytes);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// The host must not read through it. Null for no bytes.
  std::byte* data() const { return static_cast<std::byte*>(data_); }
  size_t size() const { return size_; }

 private:
  std::shared_ptr<const Card> card_;
  void* data_ = nullptr;
  size_t size_;
};

}  // namespace tw::npu
