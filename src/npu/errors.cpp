// The codes are those of CANN 9.1's acl_base_rt.h and rt_error_codes.h.

#include "npu/errors.h"

#include "support/text.h"

namespace tw::npu {
namespace {

struct Meaning {
  std::vector<int> codes;
  std::string_view cause;
  std::string_view way_out;
  bool is_kernel_fault = false;
};

constexpr std::string_view use_model =
    "run the same launch on the model device, which names the line";
constexpr std::string_view see_log =
    "see CANN's log in ~/ascend/log, or print it with ASCEND_SLOG_PRINT_TO_STDOUT=1";
constexpr std::string_view see_cards = "check the card with `npu-smi info`, and reset it";

const Meaning& meaning_of(int code) {
  static const Meaning table[] = {
      {{100000, 107000}, "an argument is invalid", see_log},
      {{100001, 107002, 107003, 107017, 200005},
       "the card's context is gone",
       "do not reset the card or call aclFinalize while a tw::Device is in use"},
      {{107001, 200002},
       "there is no card of that number",
       "`tilewright devices` lists them, as ASCEND_RT_VISIBLE_DEVICES leaves them"},
      {{107008, 200003}, "an address is not aligned", "copy the tensor to a buffer of its own"},
      {{107027, 107030, 107031},
       "a graph is being captured",
       "launch Tilewright's kernels outside the capture"},
      {{200000, 207001, 207018},
       "the card is out of memory",
       "free some buffers, or see in `npu-smi info` who else uses it"},
      {{200001, 200006, 207000}, "this chip or release of CANN cannot do that", "upgrade CANN"},
      {{207004},
       "there is no card",
       "see whether `npu-smi info` lists one; a container needs /dev/davinci*"},
      {{207005, 207007, 207008},
       "the card has no more streams or events",
       "keep fewer of them alive"},
      {{207006},
       "this user may not use the card",
       "join the group that owns /dev/davinci*, usually HwHiAiUser"},
      {{207020, 500004, 507899},
       "the driver is missing, or has failed",
       "install the driver that suits this CANN, and see whether `npu-smi info` works"},
      // Without a driver, CANN's set_env.sh supplies a dummy of its library, so ACL loads.
      {{500000, 507000},
       "ACL has failed inside, as it does without the card's driver",
       "see whether `npu-smi info` works, and read CANN's log in ~/ascend/log"},
      {{507008}, "CANN does not know this chip", "install the driver and the CANN that suit it"},
      {{507033}, "the card cannot be set up", "see in `npu-smi info` whether another user has it"},
      {{507010, 507053, 507054, 507055}, "the card or its memory has failed", see_cards},
      {{107044, 507027},
       "the card has not loaded the kernel",
       "build it again, with this CANN and for this chip"},
      {{507014, 507034, 507046, 507048}, "a core has hung", use_model, true},
      {{507015, 507035, 507049},
       "a core has faulted, as on a failed check, or an address that is out of bounds or "
       "misaligned",
       use_model,
       true},
      {{507016, 507036, 507042, 507043, 507044, 507045, 507050},
       "a core has trapped, as on a failed check",
       use_model,
       true},
  };
  static const Meaning other{
      {}, "its meaning is in CANN's acl/error_codes/rt_error_codes.h", see_log};
  const auto has_code = [&](const Meaning& row) { return llvm::is_contained(row.codes, code); };
  const Meaning* found = llvm::find_if(table, has_code);
  return found == std::end(table) ? other : *found;
}

}  // namespace

std::string error_text(std::string_view call, int code, const char* detail) {
  const Meaning& meaning = meaning_of(code);
  const llvm::StringRef said = llvm::StringRef(detail).trim();
  return cat(call, " has failed with ACL error ", code, ": ", meaning.cause, "; ", meaning.way_out,
             said.empty() ? "" : "\nACL says: ", said.str());
}

bool is_kernel_fault(int code) { return meaning_of(code).is_kernel_fault; }

}  // namespace tw::npu
