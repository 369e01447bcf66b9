// Follows undefined bytes through global memory, and finds those that are left in an argument.
#pragma once

#include "model/checks/finding_log.h"
#include "model/checks/range_map.h"
#include "support/pages.h"

namespace tw::model {

/// For one tensor.
class UndefinedStores {
 public:
  struct Store {
    Actor actor;
    Origin origin;
    bool is_wholly_undefined;
  };

  explicit UndefinedStores(int64_t bytes);

  /// A set bit marks the same bit of the tensor as undefined.
  std::byte* plane() const { return plane_.get(); }

  /// Where the region's first undefined byte comes from, if it has one.
  Origin find(const Region& region) const;

  void define(const Region& region);
  /// `bits` holds the undefined bits of the region's runs, packed.
  void add(const Region& region, const std::byte* bits, const Store& store);

  /// A store of nothing but undefined bytes is a finding. Any other is a warning, since a kernel
  /// may well write out its padding.
  void report_leftovers(const char* tensor, const Topology& topology, FindingLog& log) const;

 private:
  int64_t bytes_;
  Pages plane_;
  RangeMap<Store> stores_;
};

/// Stands for the tile in the origin of bytes that a load has put after the end of a row.
inline constexpr char row_padding[] = "the padding of a row";

/// Points at where undefined bytes were first read, or at the load that made them.
Finding::Note origin_note(Origin origin);
/// How to define them, as advice for a finding at `user`.
chip::Fix origin_fix(Origin origin, const Site& user);

}  // namespace tw::model
