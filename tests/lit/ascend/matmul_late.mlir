// The vector cores take a loop's last product in the next trip, and that of the last trip after it.
// RUN: tilewright-opt %s --tile-to-pto | FileCheck %s

!in = !tile.tensor<256x32xf16, strides = [32, 1]>
!out = !tile.tensor<32x32xf32, strides = [32, 1]>
!factor = !tile<32x32xf16>
!sum = !tile<32x32xf32>

// CHECK-LABEL: func.func private @late_vector
// CHECK:         scf.for %{{.*}} to %c256
// CHECK:           pto.texp
// CHECK:           pto.sync.set <PIPE_MTE3>, 2
// CHECK:           scf.if
// CHECK:             pto.sync.wait <PIPE_S>, 0
// CHECK:             pto.tmax
// CHECK:         pto.sync.wait <PIPE_S>, 0
// CHECK:         pto.tmax
// CHECK:         pto.tstore
func.func @late(%x: !in, %y: !out) {
  %c0 = tile.constant 0 : i64
  %c32 = tile.constant 32 : i64
  %c256 = tile.constant 256 : i64
  %pad = tile.constant 0.0 : f16
  %zero = tile.constant 0.0 : f32
  %zeros = tile.splat %zero : !sum
  %w = tile.load %x[%c0, %c0] pad %pad : !in -> !factor
  %all = scf.for %i = %c0 to %c256 step %c32 iter_args(%best = %zeros) -> !sum : i64 {
    %rows = tile.load %x[%i, %c0] pad %pad : !in -> !factor
    %powers = tile.exp %rows : !factor
    %product = tile.matmul %powers, %w, %zeros : !factor, !factor -> !sum
    %next = tile.max %best, %product : !sum
    scf.yield %next : !sum
  }
  tile.store %y[%c0, %c0], %all : !out, !sum
  return
}
