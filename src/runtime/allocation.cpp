#include "runtime/allocation.h"

#include <cstring>

#include "support/text.h"
#include "tilewright/error.h"

namespace tw::runtime {

Allocation::Allocation(size_t bytes) : owned_(allocate_pages(bytes)), data_(owned_.get()) {
  if (!owned_)
    throw UsageError(cat("out of memory: cannot allocate a buffer of ", bytes, " bytes"));
}

Allocation::Allocation(std::shared_ptr<const npu::Card> card, size_t bytes)
    : card_(std::move(card)),
      owned_on_card_(std::make_unique<npu::Memory>(card_, bytes)),
      data_(owned_on_card_->data()) {
  card_->clear(data_, bytes);
}

void Allocation::read(void* destination, std::span<const std::byte> part) const {
  if (card_) {
    card_->read(destination, part.data(), part.size());
  } else if (!part.empty()) {
    std::memmove(destination, part.data(), part.size());
  }
}

void Allocation::write(std::span<std::byte> part, const void* source) const {
  if (card_) {
    card_->write(part.data(), source, part.size());
  } else if (!part.empty()) {
    std::memmove(part.data(), source, part.size());
  }
}

void Allocation::note_use(const std::shared_ptr<Queue>& queue, Queue::Ticket ticket) {
  const std::scoped_lock lock(queue_lists_mutex());
  for (Use& use : uses_) {
    if (use.queue != queue) continue;
    use.ticket = std::max(use.ticket, ticket);
    return;
  }
  std::erase_if(uses_, [](const Use& use) { return use.queue->is_settled(use.ticket); });
  uses_.push_back({queue, ticket});
}

void Allocation::synchronize() {
  std::unique_lock lock(queue_lists_mutex());
  const std::vector<Use> uses = uses_;
  lock.unlock();
  for (const Use& use : uses) use.queue->wait(use.ticket);
  for (const Use& use : uses) use.queue->synchronize(use.ticket);
}

}  // namespace tw::runtime
