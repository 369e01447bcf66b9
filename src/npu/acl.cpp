#include "npu/acl.h"

#include <dlfcn.h>
#include <unistd.h>

#include "npu/cann.h"
#include "npu/errors.h"
#include "support/environment.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::npu {
namespace {

void* open_library() {
  const Cann cann = Cann::get();
  const Cann::Path path = cann.acl_library();
  log_line(cat("loading ", path.string()));
  // The launchers that bisheng writes call into it.
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)) return library;
  const std::string cause = dlerror();
  if (cause.find("libascend_hal") != std::string::npos) {
    throw UsageError(cat("CANN is there, but the card's driver is not (", cause,
                         "); install the driver, and put /usr/local/Ascend/driver/lib64/driver in "
                         "LD_LIBRARY_PATH"));
  }
  throw UsageError(cat("cannot load CANN's ACL library (", cause, "); source the set_env.sh of ",
                       cann.root(), " before starting the program"));
}

}  // namespace

Acl::Acl() : library_(open_library()), owner_(getpid()) {
  // PyTorch, or the program itself, may have come first.
  const aclError code = init.function(nullptr);
  if (code != ACL_ERROR_REPEAT_INITIALIZE) check(init.name, code);
}

const Acl& Acl::get() {
  static const Acl acl;
  if (acl.owner_ != getpid()) {
    throw UsageError(
        "a card cannot be used after fork, once the parent has opened one; fork first, or in "
        "Python use the 'spawn' start method");
  }
  return acl;
}

void* Acl::find(const char* name, Need need) const {
  void* function = dlsym(library_, name);
  if (function != nullptr || need == Need::IfThere) return function;
  throw UsageError(cat("CANN's ACL library lacks ", name, "; upgrade CANN"));
}

void Acl::check(std::string_view call, aclError code) const {
  if (code == ACL_SUCCESS) return;
  const std::string text = error_text(call, code, recent_message.function());
  if (is_kernel_fault(code)) throw KernelError(text);
  throw UsageError(text);
}

}  // namespace tw::npu
