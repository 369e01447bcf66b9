#pragma once

#include "pto/npu/a2a3/custom/TSyncCVID.hpp"
