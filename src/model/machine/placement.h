// Checks that an access lies where a core can make it.
#pragma once

#include "model/machine/buffers.h"
#include "model/machine/context.h"

namespace tw::model {

class Placement {
 public:
  Placement(CoreContext& context, const Buffers& buffers) : context_(context), buffers_(buffers) {}

  /// Whether it is one of this core's buffers, and neither a neighbour's nor global memory.
  bool is_own(Space space) const {
    if (space >= Space::Private) return space == Space::Private;
    return has_buffer(context_.kind, space);
  }

  bool is_in_bounds(const Region& region) const {
    return Range{0, size_at(region.start)}.contains(region.hull());
  }

  /// Reports an access that is out of bounds or misaligned. Ends the run if this core has no way to
  /// that memory.
  void check(const Access& access, Use use, const Actor& actor);
  Complaint out_of_bounds(const Region& region, Use use, const Site& site) const;

 private:
  int64_t size_at(const Address& address) const {
    return address.space == Space::Global
               ? std::ssize(context_.launch.tensors[address.tensor].bytes)
               : buffers_.capacity(address.space);
  }

  void check_slack(const Region& region, Use use, const Actor& actor);
  const char* name_of(const Address& address) const;
  /// `entry` is null for a fault that has been seen before.
  void note_bytes(FindingLog::Entry* entry, const Region& region, Use use) const;
  bool can_reach(const Address& address, Use use) const;

  CoreContext& context_;
  const Buffers& buffers_;
  bool has_reported_alignment_ = false;
};

}  // namespace tw::model
