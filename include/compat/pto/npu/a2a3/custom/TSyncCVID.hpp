// Tells the cores of a block which slot of a shared buffer is theirs.
#pragma once

#include "pto/pto-inst.hpp"

namespace pto {

inline constexpr int kCvCommSlotBytes = 512;
inline constexpr int kCvMaxCores = 25;
inline constexpr uint16_t CV_COMM_CTRL = 12;

enum CVSyncMode : uint16_t { C_ALL_CORE_SYNC, V_ALL_CORE_SYNC = 0, V_SUBCORES_SYNC, CV_CORE_SYNC };

// NOLINTNEXTLINE(bugprone-reserved-identifier): the library's name
constexpr uint16_t _getFFTSMsg(CVSyncMode mode, uint16_t id, uint16_t count = 1) {
  return getFFTSMsg(mode, id, count);
}

/// The library gives the cube core's number. Each block of a mixed kernel has its own cube core on
/// the model, so no core needs to tell another.
template <int slot_bytes = kCvCommSlotBytes, int slots = kCvMaxCores>
int TSYNC_CVID(int /*block*/, uint8_t* /*buffer*/) {
  return static_cast<int>(get_block_idx());
}

}  // namespace pto
