#include <stdexcept>

#include "ascend/emit/emitter.h"

namespace tw::ascend::emit {

const Language& ascend_c() { throw std::runtime_error("this build cannot emit Ascend C"); }

}  // namespace tw::ascend::emit
