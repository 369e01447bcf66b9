// Why a page has no timeline, for `Profile::absence`.
#pragma once

#include <string_view>

namespace tw::report {

inline constexpr std::string_view only_on_the_model =
    "This launch did not run on the model device, which alone has a timeline, an estimate and "
    "checks. Run it there: with --device model, Device(\"model\") or set_platform(\"Model\").";

inline constexpr std::string_view never_started =
    "The model has no record of this launch, as a fault kept it from starting or ended its "
    "process.";

inline constexpr std::string_view took_another_course =
    "The launch was run again to record its timeline, and took another course. Look for a global "
    "variable that the kernel changes.";

}  // namespace tw::report
