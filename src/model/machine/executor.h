// Runs one core's operations on its memories, with every check that concerns bytes.
#pragma once

#include "model/checks/local_races.h"
#include "model/machine/buffers.h"
#include "model/machine/context.h"
#include "model/machine/global_memory.h"
#include "model/machine/placement.h"

namespace tw::model {

class Executor {
 public:
  Executor(CoreContext& context, const GlobalMemory& global);

  /// Works out what an operation touches. `account` and `run` then act on that.
  void prepare(const Operation& operation);
  /// When it is issued: reports what lies out of place, charges the budget, and tells the timeline.
  void account(const Operation& operation, const Actor& actor, bool may_overfill_queue);
  /// When its pipe reaches it.
  void run(const Operation& operation, const Actor& actor, const Clock& clock,
           int64_t atomic_number);
  /// The number that the next atomic store will get.
  int64_t next_atomic_number() const { return atomics_issued_; }

  Scalar load(const Address& address, int64_t bytes, const Actor& actor, const Clock& clock);
  void store(const Address& address, int64_t bytes, Scalar value, const Actor& actor,
             const Clock& clock);
  void admit(const Region& region, Use use, const Actor& actor, const Clock& clock);
  const std::byte* peek(const Address& address, int64_t bytes);

  /// Takes in a neighbouring core's write.
  void receive(const OuterAccess& access, const Outbox& outbox);
  void start_block();

  Buffers& buffers() { return buffers_; }
  size_t record_count() const { return races_.record_count(); }

 private:
  struct Plan {
    Footprint footprint;
    /// If not, it is left out.
    bool is_in_bounds = true;
  };

  template <class Visitor>
  void for_each_access(const Operation& operation, Visitor visit) const;
  void add_step(const Operation::Part& part, const Footprint& footprint, Step step);
  void add_to_journal(const Instruction& instruction, const Footprint& footprint,
                      const Actor& actor, bool continues) const;

  bool is_own(Space space) const { return placement_.is_own(space); }
  void wait_until_current(const Region& region, Use use);
  void check_races(const Operation& operation, const Actor& actor, const Clock& clock);
  void run_part(const Instruction& instruction, const Footprint& footprint, const Actor& actor,
                const Clock& clock);
  Origin find_undefined(const Region& region, const Actor& actor);
  void follow(const Instruction& instruction, const Footprint& footprint, Origin origin);
  void define(const Region& region);
  void forgive(const Footprint& footprint);
  OuterAccess* note_outer(const Region& region, Use use, const Actor& actor, const Clock& clock);
  void send_to_neighbour(const Region& region, const Actor& actor, const Clock& clock);
  void judge_stores(size_t first_access, int64_t atomic_number);
  void spoil_scratch(const Operation& operation);
  bool begin_scalar_access(const Region& region, int64_t alignment, Use use, const Actor& actor,
                           const Clock& clock);

  CoreContext& context_;
  const GlobalMemory& global_;
  bool checks_;
  Buffers buffers_;
  Placement placement_;
  LocalRaces races_;
  int64_t atomics_issued_ = 0;
  // Kept to spare allocations.
  std::vector<Plan> plans_;
  std::vector<LocalRaces::Touch> touches_;
};

}  // namespace tw::model
