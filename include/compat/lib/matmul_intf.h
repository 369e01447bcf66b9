// Kernels that use CANN's Matmul class include this.
#pragma once

#error "Tilewright lacks the high-level Matmul library; it has LoadData, Mmad and Fixpipe"
