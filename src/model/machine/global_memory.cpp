#include "model/machine/global_memory.h"

#include <cmath>

#include "support/elements.h"
#include "support/thread_pool.h"

namespace tw::model {
namespace {

/// Below this, waking other threads costs more than the copies.
constexpr size_t min_parallel_bytes = 256 * chip::kib;

template <class T>
T combine(Atomic atomic, T old_value, T new_value) {
  const Computed<T> lhs = old_value;
  const Computed<T> rhs = new_value;
  if constexpr (std::is_integral_v<T>) {
    using Wrapping = std::make_unsigned_t<T>;
    if (atomic == Atomic::Add) return T(static_cast<Wrapping>(lhs) + static_cast<Wrapping>(rhs));
  } else if (atomic == Atomic::Add || std::isunordered(lhs, rhs)) {
    return T(lhs + rhs);
  }
  return (atomic == Atomic::Max) == (lhs < rhs) ? new_value : old_value;
}

void update(const OuterAccess& access, const std::byte* packed, std::byte* tensor) {
  with_element_type(access.atomic_type, [&]<class T>(T /*zero*/) {
    access.region.for_each_run([&](Range range) {
      for (int64_t i = 0; i + int64_t{sizeof(T)} <= range.size(); i += sizeof(T)) {
        T old_value;
        T new_value;
        std::memcpy(static_cast<void*>(&old_value), tensor + range.begin + i, sizeof(T));
        std::memcpy(static_cast<void*>(&new_value), packed + i, sizeof(T));
        const T result = combine(access.atomic, old_value, new_value);
        std::memcpy(tensor + range.begin + i, &result, sizeof(T));
      }
      packed += range.size();
    });
  });
}

/// The bytes of at most a block, from the first that an atomic store would change to the last.
Region changed_by(const OuterAccess& access, const std::byte* packed, const std::byte* tensor) {
  const std::span before(tensor + access.region.start.offset, access.region.bytes());
  std::array<std::byte, chip::block_bytes> after{};
  std::ranges::copy(before, after.begin());
  OuterAccess on_copy = access;
  on_copy.region.start.offset = 0;
  update(on_copy, packed, after.data());
  Range changed{0, access.region.bytes()};
  while (changed.size() > 0 && before[changed.begin] == after[changed.begin]) ++changed.begin;
  while (changed.size() > 0 && before[changed.end - 1] == after[changed.end - 1]) --changed.end;
  return {access.region.start + changed.begin, changed.size()};
}

bool is_global(const OuterAccess& access) { return access.region.start.space == Space::Global; }

}  // namespace

GlobalMemory::GlobalMemory(const Launch& launch, const Topology& topology, FindingLog& findings)
    : launch_(launch),
      topology_(topology),
      findings_(findings),
      races_(topology, launch.blocks > topology.slots, launch.tensors.size(), findings),
      atomics_by_tensor_(launch.tensors.size()) {
  if (!launch.options.checks) return;
  for (const Tensor& each : launch.tensors) undefined_.emplace_back(each.bytes.size());
}

void GlobalMemory::commit(std::span<const Outbox* const> outboxes) {
  size_t bytes = 0;
  for (const Outbox* outbox : outboxes) {
    if (outbox->flush) races_.note_flush(*outbox->flush);
    for (const WordStore& store : outbox->published) published_.add(store);
    for (const OuterAccess& access : outbox->accesses) {
      if (!is_global(access)) continue;
      if (launch_.options.checks) check(access, *outbox);
      if (access.use == Use::Atomic && access.data) hold(access, *outbox);
    }
    bytes += outbox->bytes_used();
  }

  const auto write_some = [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i) write(*outboxes[i]);
  };
  // Writes of one round are in no order, so the checks have seen any two that overlap.
  if (launch_.options.checks && !races_.have_writes_collided() && bytes >= min_parallel_bytes) {
    parallel_for(std::ssize(outboxes), write_some);
  } else {
    write_some(0, std::ssize(outboxes));
  }
}

void GlobalMemory::check(const OuterAccess& access, const Outbox& outbox) {
  Region touched = access.region.simplified();
  // The 310P stores less than a block by adding zeros around it, which disturbs nobody.
  if (access.use == Use::Atomic && access.data && touched.bytes() == touched.run &&
      touched.run <= chip::block_bytes && launch_.chip->family() == chip::Family::Ascend310P) {
    touched = changed_by(access, outbox.at(*access.data), tensor(touched.start).bytes.data());
  }
  if (!touched.empty()) races_.check(touched, access.use, access.actor, access.clock);
  if (!access.data && !access.has_landed) return;
  UndefinedStores& undefined = undefined_[access.region.start.tensor];
  if (access.use == Use::Write) undefined.define(access.region);
  if (access.origin) {
    undefined.add(access.region, outbox.at(access.undefined),
                  {access.actor, access.origin, access.is_wholly_undefined});
  }
}

void GlobalMemory::write(const Outbox& outbox) const {
  for (const OuterAccess& access : outbox.accesses) {
    if (is_global(access) && access.use == Use::Write && access.data) {
      scatter(outbox.at(*access.data), access.region, tensor(access.region.start).bytes.data());
    }
  }
}

void GlobalMemory::hold(const OuterAccess& access, const Outbox& outbox) {
  const std::byte* data = outbox.at(*access.data);
  atomics_.try_emplace({access.atomic_number, access.actor.core},
                       PendingAtomic{access, {data, data + access.region.bytes()}});
  AtomicsOfTensor& pending = atomics_by_tensor_[access.region.start.tensor];
  pending.extent = pending.extent.covering(access.region.hull());
  ++pending.count;
}

void GlobalMemory::land(const PendingAtomic& atomic) {
  const Address& start = atomic.access.region.start;
  update(atomic.access, atomic.data.data(), tensor(start).bytes.data());
  AtomicsOfTensor& pending = atomics_by_tensor_[start.tensor];
  if (--pending.count == 0) pending.extent = {};
}

void GlobalMemory::land_atomics(std::span<const Timeline::AtomicStep> steps) {
  for (const auto& [core, number] : steps) {
    if (const auto held = atomics_.extract({number, core})) land(held.mapped());
  }
}

void GlobalMemory::land_all_atomics() {
  for (const auto& [key, atomic] : atomics_) land(atomic);
  atomics_.clear();
}

void GlobalMemory::report_undefined_outputs() const {
  for (size_t i = 0; i < undefined_.size(); ++i) {
    const Tensor& each = launch_.tensors[i];
    if (each.is_argument) undefined_[i].report_leftovers(each.name.c_str(), topology_, findings_);
  }
}

}  // namespace tw::model
