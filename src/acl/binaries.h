// The device code that the program and its shared objects hold.
#pragma once

#include <string>

#include "toolchain/binary.h"

namespace tw::acl {

/// A constructor calls this, under the dynamic loader's lock. It must not wait for the driver's,
/// since a launch holds that one while it waits for the loader.
void add_binary(const char* packed);

/// The chip that the first was built for, or nothing.
std::string soc_of_binaries();

/// Only under the driver's lock. Throws UsageError if another release has built it.
const toolchain::Binary& loaded_binary(const char* packed);

}  // namespace tw::acl
