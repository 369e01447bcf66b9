// What a host program has allocated.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>

#include "support/pages.h"

namespace tw::acl {

/// A call would touch bytes that are not the program's. The message follows the call's name.
struct Misuse {
  std::string message;
};

enum class Side : uint8_t { Host, Device };

struct Allocation {
  Pages pages;
  size_t bytes = 0;
  /// What CANN adds to a device allocation, which hides a small overrun on the chip.
  size_t slack = 0;
  Side side = Side::Device;
  /// The one that was current.
  int device = 0;
  /// Counted from 1, on each side.
  int number = 0;
  /// The last parameter that it was passed as: "x of add".
  std::string use;

  /// "device allocation 2".
  std::string name() const;
};

class Memory {
 public:
  /// Throws std::bad_alloc.
  void* allocate(Side side, int device, size_t bytes, size_t slack);
  /// Throws Misuse.
  void free(Side side, void* pointer);

  /// The one that the pointer is in, or a little past.
  Allocation* find(const void* pointer);
  /// Throws Misuse if these bytes run out of an allocation, or are in one that has been freed.
  void check(const void* pointer, size_t bytes, std::string_view verb);

  std::map<const void*, Allocation>& allocations() { return live_; }
  size_t bytes_on(int device) { return device_bytes_[device]; }
  /// Empty if all device memory has been freed.
  std::string leaks_text() const;

 private:
  std::map<const void*, Allocation> live_;
  /// The latest keep their addresses, so that a use of them can be told.
  std::deque<Allocation> freed_;
  std::array<int, 2> counts_{};
  std::map<int, size_t> device_bytes_;
};

}  // namespace tw::acl
