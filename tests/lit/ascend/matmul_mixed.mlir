// Kernels that are split over a cube core and vector cores. Every signal of the output is listed.
// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix \
// RUN:   | FileCheck %s --implicit-check-not=pto.sync.
// RUN: tilewright compile %s --kernel there_and_back --emit pto | FileCheck %s --check-prefix=HEAD
// RUN: tilewright compile %s --kernel there_and_back --emit pto -o %t.pto
// RUN: tilewright run %t.pto rand:32x32:f32 zeros:32x32:f32 --strict

!floats = !tile.tensor<32x32xf32, strides = [32, 1]>
!square = !tile<32x32xf32>

// HEAD: Start at most 24 blocks
// HEAD-NEXT: blocks: the number of blocks
// HEAD-NEXT: workspace_f32: 8192 bytes of global memory for each block
// HEAD-NEXT: ffts: the address for signals

// CHECK-LABEL: func.func @there_and_back(
// CHECK-SAME: %blocks: i64 {tile.blocks}, %workspace_f32: !pto.ptr<f32> {tile.workspace = 8192 : i64}, %ffts: !pto.ptr<i64> {tile.ffts})
// CHECK: pto.set_ffts %ffts
// CHECK: call @there_and_back_cube(
// CHECK: call @there_and_back_vector(

// CHECK-LABEL: func.func private @there_and_back_cube(
// CHECK: pto.sync.set <PIPE_MTE2>, 3
// CHECK: scf.for
// CHECK:   pto.sync.wait <PIPE_S>, 2
// CHECK:   pto.tload
// CHECK:   pto.sync.set <PIPE_MTE2>, 3
// CHECK:   pto.tmatmul
// CHECK:   pto.sync.wait <PIPE_S>, 1
// CHECK:   pto.tstore
// CHECK:   pto.sync.set <PIPE_FIX>, 0
// CHECK: pto.sync.wait <PIPE_S>, 1

// CHECK-LABEL: func.func private @there_and_back_vector(
// CHECK: pto.get_subblock_idx
// CHECK: scf.if
// CHECK:   pto.sync.set <PIPE_MTE2>, 1
// CHECK:   scf.for
// CHECK:     pto.texp
// CHECK:     pto.sync.wait <PIPE_S>, 3
// CHECK:     pto.tstore
// CHECK:     pto.sync.set <PIPE_MTE3>, 2
// CHECK:     pto.sync.wait <PIPE_S>, 0
// CHECK:     pto.tload
// CHECK:     pto.sync.set <PIPE_MTE2>, 1
// CHECK:     pto.tsqrt
// CHECK:   pto.sync.wait <PIPE_S>, 3
// CHECK: else
// CHECK-NEXT: pto.sync.set <PIPE_MTE2>, 1
// CHECK-NOT: pto.t
// CHECK: scf.for
// CHECK-NEXT:   pto.sync.wait <PIPE_S>, 3
// CHECK-NEXT:   pto.sync.set <PIPE_MTE3>, 2
// CHECK-NEXT:   pto.sync.wait <PIPE_S>, 0
// CHECK-NEXT:   pto.sync.set <PIPE_MTE2>, 1 {ownPipe}
// CHECK-NEXT: }
// CHECK-NEXT: pto.sync.wait <PIPE_S>, 3
func.func @there_and_back(%in: !floats, %out: !floats) {
  %o = tile.constant 0 : i64
  %zero = tile.constant 0.0 : f32
  %zeros = tile.splat %zero : !square
  %x = tile.load %in[%o, %o] pad %zero : !floats -> !square
  %e = tile.exp %x : !square
  %p = tile.matmul %e, %e, %zeros : !square, !square -> !square
  %y = tile.sqrt %p : !square
  // Neither half of its rows comes from one half alone, so the second vector core only signals.
  %turned = tile.transpose %y [1, 0] : !square -> !square
  tile.store %out[%o, %o], %turned : !floats, !square
  return
}

// The cube core loads what the vector cores have stored, so they meet first.
// CHECK-LABEL: func.func private @through_memory_cube(
// CHECK: pto.sync.wait <PIPE_S>, 4
// CHECK: pto.sync.set <PIPE_FIX>, 5
// CHECK: pto.tload
// CHECK-LABEL: func.func private @through_memory_vector(
// CHECK: pto.tstore
// CHECK: pto.sync.set <PIPE_MTE3>, 4
// CHECK: pto.sync.wait <PIPE_S>, 5
func.func @through_memory(%middle: !floats, %out: !floats, %s: f32) {
  %o = tile.constant 0 : i64
  %zero = tile.constant 0.0 : f32
  %zeros = tile.splat %zero : !square
  %filled = tile.splat %s : !square
  tile.store %middle[%o, %o], %filled : !floats, !square
  %x = tile.load %middle[%o, %o] pad %zero : !floats -> !square
  %p = tile.matmul %x, %x, %zeros : !square, !square -> !square
  tile.store %out[%o, %o], %p : !floats, !square
  return
}
