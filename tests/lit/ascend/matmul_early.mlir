// The cube core makes the first product a trip early, and each vector core takes half of its rows.
// RUN: tilewright-opt %s --tile-to-pto | FileCheck %s

!in = !tile.tensor<256x32xf16, strides = [32, 1]>
!out = !tile.tensor<32x32xf32, strides = [32, 1]>
!factor = !tile<32x32xf16>
!sum = !tile<32x32xf32>

// CHECK-LABEL: func.func private @chain_cube
// CHECK:         pto.tmatmul
// CHECK:         pto.sync.set <PIPE_FIX>, 6
// CHECK:         scf.for
// CHECK:           scf.if
// CHECK:             pto.tmatmul
// CHECK:             pto.sync.wait <PIPE_S>, 7
// CHECK:             pto.sync.set <PIPE_FIX>, 6
// CHECK:           pto.sync.wait <PIPE_S>, 2
// CHECK-LABEL: func.func private @chain_vector
// CHECK-NOT:     scf.if
// CHECK:         pto.sync.wait <PIPE_S>, 6
// CHECK-NOT:     scf.if
// CHECK:         pto.texp ins({{.*}} : !pto.tile_buf<vec, 16x32xf32>)
func.func @chain(%x: !in, %y: !out) {
  %c0 = tile.constant 0 : i64
  %c32 = tile.constant 32 : i64
  %c256 = tile.constant 256 : i64
  %pad = tile.constant 0.0 : f16
  %zero = tile.constant 0.0 : f32
  %zeros = tile.splat %zero : !sum
  %q = tile.load %x[%c0, %c0] pad %pad : !in -> !factor
  %all = scf.for %i = %c0 to %c256 step %c32 iter_args(%total = %zeros) -> !sum : i64 {
    %k = tile.load %x[%i, %c0] pad %pad : !in -> !factor
    %scores = tile.matmul %q, %k, %zeros : !factor, !factor -> !sum
    %powers = tile.exp %scores : !sum
    %weights = tile.cast %powers : !sum -> !factor
    %next = tile.matmul %weights, %q, %total : !factor, !factor -> !sum
    scf.yield %next : !sum
  } {tile.buffers = 2}
  tile.store %y[%c0, %c0], %all : !out, !sum
  return
}
