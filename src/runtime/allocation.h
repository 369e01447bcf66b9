// The memory behind a buffer, and the launches that may still be using it.
#pragma once

#include <span>

#include "npu/card.h"
#include "runtime/queue.h"
#include "support/pages.h"

namespace tw::runtime {

class Allocation {
 public:
  /// Throws UsageError if there is no room.
  explicit Allocation(size_t bytes);
  /// Memory that somebody else owns.
  explicit Allocation(void* borrowed) : data_(static_cast<std::byte*>(borrowed)) {}
  /// The same two on a card.
  Allocation(std::shared_ptr<const npu::Card> card, size_t bytes);
  Allocation(std::shared_ptr<const npu::Card> card, void* borrowed)
      : card_(std::move(card)), data_(static_cast<std::byte*>(borrowed)) {}

  /// Null for the host's memory.
  const std::shared_ptr<const npu::Card>& card() const { return card_; }
  /// On a card, the host must not read through it.
  std::byte* data() const { return data_; }
  /// Copies between the host's memory and these bytes of this one. They wait for no launch.
  void read(void* destination, std::span<const std::byte> part) const;
  void write(std::span<std::byte> part, const void* source) const;

  void note_use(const std::shared_ptr<Queue>& queue, Queue::Ticket ticket);
  /// Waits for the launches that use this memory, and throws their error.
  void synchronize();

 private:
  struct Use {
    std::shared_ptr<Queue> queue;
    Queue::Ticket ticket;
  };

  std::shared_ptr<const npu::Card> card_;
  Pages owned_;
  std::unique_ptr<npu::Memory> owned_on_card_;
  std::byte* data_;
  /// The last use on each queue.
  std::vector<Use> uses_;
};

}  // namespace tw::runtime
