// Each constant stands for one cause, and changes only on new evidence about the chip.
//
// The sources, which docs/timing.md works through:
// - The add, copy, nd2nz, GELU and matmul examples: the profiles in asc-devkit's
//   examples/01_simd_cpp_api/05_best_practices (82b89a1), taken on A2 at 1850 MHz and on the 950PR.
// - The guide: that repository's manual on operator performance.
// - PTO's cost model: pto-isa's include/pto/costmodel/arch_config.hpp.
// - CANN's platform files, which the chip table holds.
// Where a family has no figure of its own, it takes that of A2.

#include "chip/timing.h"

namespace tw::chip {
namespace {

/// In bytes per microsecond, for the whole chip.
struct SharedRates {
  double l2;
  double dram;
};

/// The smaller 950s lack a part of the memory system. In their platform files the rate of DRAM
/// falls in step with the size of the L2 cache: 31, 27, 23 and 4 for 128, 112, 96 and 16 MiB.
double memory_share_of(const Chip& chip) {
  return chip.family() == Family::A5 ? static_cast<double>(chip.l2_bytes) / (128 * mib) : 1;
}

SharedRates shared_rates_of(const Chip& chip) {
  constexpr double terabyte_per_second = 1e6;
  const Bandwidths& core = chip.architecture->bandwidths;
  const double core_cycles = static_cast<double>(chip.cube_cores) * chip.clock_mhz;
  switch (chip.family()) {
    // The platform file's rates, times the cores.
    case Family::Ascend310P: return {core.l2_read * core_cycles, core.memory * core_cycles};
    // The copy example gives 5.2 TB/s as the L2 cache's peak on 24 cores at 1850 MHz, and reads
    // 302 MB from DRAM in 204 us. A chip with half the memory is assumed to have half the stacks.
    case Family::A2A3:
      return {5.2 * terabyte_per_second * core_cycles / (24 * 1850),
              (chip.memory_bytes < 64 * gib ? 0.74 : 1.48) * terabyte_per_second};
    case Family::A5: break;
  }
  // The documented peaks. The copy example reaches that of DRAM.
  const double share = memory_share_of(chip) * terabyte_per_second;
  return {5.2 * share, 1.6 * share};
}

}  // namespace

Delays delays_of(const Chip& chip) {
  const double microsecond = chip.clock_mhz;
  return {
      // On one core, the add and matmul examples' tasks last 0.46 to 0.54 us longer than the core.
      .dispatch = 0.5 * microsecond,
      // The copy example, from four passes and one back to none, leaves 11.7 us for 48 cores, and
      // 4.2 us for 64 on the 950. The guide gives 20 to 21 us for all 72 of A2.
      .core_start = (chip.family() == Family::A5 ? 0.06 : 0.25) * microsecond,
      // Add, case 1: 26 scalar cycles for the 12 instructions of a trip.
      .issue = 2,
      // Add, case 0: 34 cycles for three accesses and their issue.
      .element = 9,
      // PTO's cost model.
      .flag = 1,
      // Assumed, for want of a figure: a write to the L2 cache and a read from it.
      .signal = 400,
  };
}

MemorySystem memory_system_of(const Chip& chip) {
  const Bandwidths& core = chip.architecture->bandwidths;
  const SharedRates shared = shared_rates_of(chip);
  const bool is_950 = chip.family() == Family::A5;
  return {
      // Copy, scenario 1: transfers of 128 bytes follow each other every 21 cycles, of which the
      // one run takes 4.
      .transfer_setup = 16,
      // Matmul, case 4: 3.6 cycles for a row of 256 bytes, of which all else explains 2.5.
      .burst_setup = 1.1,
      // The platform file.
      .hit_rate = static_cast<double>(core.l2_read),
      // PTO's cost model, from GM to UB.
      .vector_miss_rate = 58.6,
      // The platform file, both. The copy example's loads into L1 reach 31 B/cycle a core.
      .cube_miss_rate = core.memory * memory_share_of(chip),
      .write_rate = static_cast<double>(core.l2_write),
      // PTO's cost model, as fitted on a 910B3: loads reach half of 143 B/cycle at 30,643 bytes.
      .hit_latency = 214,
      // Add, cases 0 and 1: 668 and 701 cycles for two loads of 8 KiB, of which 314 are as above.
      .miss_latency = 370,
      // The same cases: 281 and 295 cycles for a store of 8 KiB, of which 112 are as above.
      .write_latency = 175,

      .l2_bytes = chip.l2_bytes,
      .l2_rate = shared.l2 / chip.clock_mhz,
      .dram_rate = shared.dram / chip.clock_mhz,
      // DRAM loses time in turning between reads and writes. What the add, nd2nz and GELU examples
      // take beyond their reads gives 1.6 to 1.8 on A2, and 1.4 to 1.5 on the 950.
      .write_back_cost = is_950 ? 1.4 : 1.7,
      // Copy, with rows that start anywhere: runs of 4 lines take 1.28 times as long on A2, and
      // runs of 1 line 1.97 times. The 950 loses 2% and 8%.
      .fetches_shared_lines_again = !is_950,
  };
}

}  // namespace tw::chip
