// Runs a test on the CPU and on the model of each family of chips.
#pragma once

#include "launching.h"

namespace tw {

using Local = LocalBuffer<float>;
using In = Tensor<const float>;
using Out = Tensor<float>;

inline const std::vector<std::string> socs = {"Ascend310P3", "Ascend910B1", "Ascend950PR_9599"};

/// Of f32.
inline int64_t elements_of_ub(const std::string& soc) {
  if (soc == socs[0]) return 256 * 256;
  return (soc == socs[2] ? 248 : 192) * 256;
}

/// The parameter is a chip for the strict model, or "cpu".
class OnAChip : public testing::TestWithParam<std::string> {
 protected:
  template <class T>
  Buffer<T> on_device(const std::vector<T>& values) const {
    return {device, values};
  }

  /// Waits for one block. Any finding or warning throws.
  template <class... Args>
  Report launch(const AnyKernel& kernel, Args&&... args) const {
    const Report report = stream.launch(kernel, 1, args...);
    stream.synchronize();
    return report;
  }

  Device device =
      GetParam() == "cpu" ? Device("cpu", socs[1]) : Device("model", GetParam(), {.strict = true});
  Stream stream{device};
};

inline auto chips_and_cpu() { return testing::Values(socs[0], socs[1], socs[2], "cpu"); }
inline std::string name_of_chip(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace tw
