// In CANN, the tiling structs of the high-level library, which Tilewright lacks. Many kernels
// include this and use none of them.
#pragma once
