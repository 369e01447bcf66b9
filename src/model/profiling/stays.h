// Joins the touches of a buffer into the lives of the values that it holds.
#pragma once

#include <span>

#include "model/profile.h"

namespace tw::model {

/// The touches are in the order of their starts, and those of one slice stand together.
std::vector<Profile::Stay> stays_of(std::span<const Profile::Touch> touches);

}  // namespace tw::model
