// The Ascend chips that Tilewright knows.
//
// Chips of one architecture have the same core, and differ in how many of them there are, in their
// clock and in their memory. So a `Chip` holds the latter and points to the former.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "chip/type_set.h"

namespace tw::chip {

inline constexpr int64_t kib = 1024;
inline constexpr int64_t mib = 1024 * kib;
inline constexpr int64_t gib = 1024 * mib;

/// Buffers are addressed, and rows are laid out, in blocks of this many bytes.
inline constexpr int64_t block_bytes = 32;

/// Chips that share an instruction set. `A2A3` is the 910B ("A2") and the 910_93 ("A3").
enum class Family : uint8_t { Ascend310P, A2A3, A5 };

/// The private buffers of a core, in bytes.
struct Buffers {
  int64_t unified;  ///< UB, where vector instructions work.
  int64_t l1;
  int64_t l0a;
  int64_t l0b;
  int64_t l0c;
  int64_t bias;
};

/// Bytes per cycle, for one core.
struct Bandwidths {
  int memory;
  int l2_read;
  int l2_write;
  int l1_to_l0a;
  int l1_to_l0b;
};

struct Architecture {
  Family family;
  std::string_view name;  ///< As CANN's compiler spells it: "dav-c220".
  Buffers buffers;
  Bandwidths bandwidths;
  /// What a tensor can hold. The instruction table says what each instruction takes.
  TypeSet element_types;
};

struct Chip {
  std::string_view name;
  const Architecture* architecture;
  std::string_view pto_arch;  ///< As ptoas spells it: "a2", "a3" or "a5". Empty without PTO.
  int cube_cores;
  int vector_cores;  ///< On the 310P, those beside the vector unit that each cube core has.
  int clock_mhz;
  int64_t l2_bytes;
  int64_t memory_bytes;
  std::vector<std::string_view> aliases;

  Family family() const { return architecture->family; }
  bool has_pto() const { return !pto_arch.empty(); }
};

std::span<const Chip> chips();

/// Matches a name or an alias in any letter case. Throws UsageError, which lists the known names.
const Chip& find_chip(std::string_view name);

/// The chip that TILEWRIGHT_SOC names, else Ascend910B1.
const Chip& default_chip();

/// Every chip and architecture as aligned text, at most 100 columns wide.
std::string chip_table();

}  // namespace tw::chip
