// The launch's tensors. Cores read them during a round, and their writes land between rounds.
#pragma once

#include "model/checks/global_races.h"
#include "model/checks/undefined_stores.h"
#include "model/launch.h"
#include "model/machine/outbox.h"

namespace tw::model {

class GlobalMemory {
 public:
  GlobalMemory(const Launch& launch, const Topology& topology, FindingLog& findings);

  const Tensor& tensor(const Address& address) const { return launch_.tensors[address.tensor]; }
  /// Only with checks on.
  const UndefinedStores& undefined(const Address& address) const {
    return undefined_[address.tensor];
  }
  const PublishedWords& published() const { return published_; }
  /// Whether an atomic store that has yet to land may touch these bytes.
  bool awaits_atomics(const Region& region) const {
    return atomics_by_tensor_[region.start.tensor].extent.overlaps(region.hull());
  }

  /// Checks and applies a round's accesses, but for atomic stores, which wait for their time.
  void commit(std::span<const Outbox* const> outboxes);
  void land_atomics(std::span<const Timeline::AtomicStep> steps);
  /// For when a core needs them before model time has come that far.
  void land_all_atomics();

  void report_undefined_outputs() const;
  size_t mark_count() const { return races_.mark_count(); }
  std::vector<TensorUse> uses() const { return races_.uses(); }

 private:
  struct PendingAtomic {
    OuterAccess access;
    std::vector<std::byte> data;
  };

  struct AtomicsOfTensor {
    Range extent;
    int64_t count = 0;
  };

  void check(const OuterAccess& access, const Outbox& outbox);
  void hold(const OuterAccess& access, const Outbox& outbox);
  void write(const Outbox& outbox) const;
  void land(const PendingAtomic& atomic);

  const Launch& launch_;
  const Topology& topology_;
  FindingLog& findings_;
  GlobalRaces races_;
  PublishedWords published_;
  std::vector<UndefinedStores> undefined_;
  /// By number, then core.
  std::map<std::pair<int64_t, int>, PendingAtomic> atomics_;
  std::vector<AtomicsOfTensor> atomics_by_tensor_;
};

}  // namespace tw::model
