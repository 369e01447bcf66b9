// Every operation prints as it is written here, also after a trip through the generic form.
//
// RUN: grep -v -e '^//' -e '^$' %s > %t
// RUN: tilewright-opt %s --tile-verify-kernels | grep . | diff %t -
// RUN: tilewright-opt %s --mlir-print-op-generic | tilewright-opt | grep . | diff %t -

module attributes {tile.version = 1 : i64} {
  func.func @elementwise(%arg0: f32, %arg1: i32, %arg2: i1) {
    %0 = tile.splat %arg0 : !tile<4x8xf32>
    %1 = tile.iota axis 1 : !tile<4x8xi32>
    %2 = tile.add %0, %0 : !tile<4x8xf32>
    %3 = tile.sub %0, %0 : !tile<4x8xf32>
    %4 = tile.mul %0, %0 : !tile<4x8xf32>
    %5 = tile.div %0, %0 : !tile<4x8xf32>
    %6 = tile.max %0, %0 : !tile<4x8xf32>
    %7 = tile.min %0, %0 : !tile<4x8xf32>
    %8 = tile.rem %1, %1 : !tile<4x8xi32>
    %9 = tile.and %1, %1 : !tile<4x8xi32>
    %10 = tile.or %1, %1 : !tile<4x8xi32>
    %11 = tile.xor %1, %1 : !tile<4x8xi32>
    %12 = tile.shl %1, %1 : !tile<4x8xi32>
    %13 = tile.shr %1, %1 : !tile<4x8xi32>
    %14 = tile.neg %0 : !tile<4x8xf32>
    %15 = tile.abs %0 : !tile<4x8xf32>
    %16 = tile.relu %0 : !tile<4x8xf32>
    %17 = tile.floor %0 : !tile<4x8xf32>
    %18 = tile.ceil %0 : !tile<4x8xf32>
    %19 = tile.exp %0 : !tile<4x8xf32>
    %20 = tile.log %0 : !tile<4x8xf32>
    %21 = tile.sqrt %0 : !tile<4x8xf32>
    %22 = tile.rsqrt %0 : !tile<4x8xf32>
    %23 = tile.tanh %0 : !tile<4x8xf32>
    %24 = tile.erf %0 : !tile<4x8xf32>
    %25 = tile.sin %0 : !tile<4x8xf32>
    %26 = tile.cos %0 : !tile<4x8xf32>
    %27 = tile.not %arg2 : i1
    %28 = tile.cmp eq %arg1, %arg1 : i32
    %29 = tile.cmp ne %arg1, %arg1 : i32
    %30 = tile.cmp lt %arg1, %arg1 : i32
    %31 = tile.cmp le %arg1, %arg1 : i32
    %32 = tile.cmp gt %arg1, %arg1 : i32
    %33 = tile.cmp ge %0, %0 : !tile<4x8xf32>
    %34 = tile.select %33, %1, %1 : !tile<4x8xi32>
    %35 = tile.cast %0 : !tile<4x8xf32> -> !tile<4x8xui8>
    %36 = tile.cast %arg0 nearest_even : f32 -> f16
    %37 = tile.cast %arg0 nearest_away : f32 -> f16
    %38 = tile.cast %arg0 toward_zero : f32 -> f16
    %39 = tile.cast %arg0 down : f32 -> f16
    %40 = tile.cast %arg0 up : f32 -> f16
    %41 = tile.cast %arg0 odd : f32 -> f16
    %42 = tile.bitcast %0 : !tile<4x8xf32> -> !tile<4x8xui32>
    return
  }
  func.func @constants() {
    %c-3 = tile.constant -3 : i8
    %c255 = tile.constant 255 : ui8
    %c1 = tile.constant true
    %cst = tile.constant 1.500000e+00 : bf16
    %cst_0 = tile.constant 0xFF800000 : f32
    return
  }
  func.func @shapes(%arg0: f32, %arg1: i64) {
    %0 = tile.splat %arg0 : !tile<1x8xf32>
    %1 = tile.broadcast %0 : !tile<1x8xf32> -> !tile<4x8xf32>
    %2 = tile.reshape %1 : !tile<4x8xf32> -> !tile<1x4x8xf32>
    %3 = tile.transpose %2 [2, 0, 1] : !tile<1x4x8xf32> -> !tile<8x1x4xf32>
    %4 = tile.concat %0, %1 axis 0 : !tile<1x8xf32>, !tile<4x8xf32> -> !tile<5x8xf32>
    %5 = tile.slice %1[%arg1, %arg1] : !tile<4x8xf32> -> !tile<1x1xf32>
    %6 = tile.item %5 : !tile<1x1xf32>
    return
  }
  func.func @reductions(%arg0: f16, %arg1: f32) {
    %0 = tile.splat %arg0 : !tile<4x4xf16>
    %1 = tile.splat %arg1 : !tile<4x4xf32>
    %2 = tile.matmul %0, %0, %1 : !tile<4x4xf16>, !tile<4x4xf16> -> !tile<4x4xf32>
    %3 = tile.reduce add %0 axis 1 : !tile<4x4xf16> -> !tile<4x1xf16>
    %4 = tile.reduce mul %0 axis 1 : !tile<4x4xf16> -> !tile<4x1xf16>
    %5 = tile.reduce max %0 axis 1 : !tile<4x4xf16> -> !tile<4x1xf16>
    %6 = tile.reduce min %0 axis 1 : !tile<4x4xf16> -> !tile<4x1xf16>
    %7 = tile.arg_reduce max %0 axis 0 : !tile<4x4xf16> -> !tile<1x4xi32>
    %values, %indices = tile.sort %0 axis 0 : !tile<4x4xf16>
    %values_0, %indices_1 = tile.sort %0 axis 1 descending : !tile<4x4xf16>
    return
  }
  func.func @memory(%arg0: !tile.tensor<?xf32>, %arg1: f32) {
    %0 = tile.dim %arg0 axis 0 : !tile.tensor<?xf32>
    %1 = tile.iota axis 0 : !tile<8xi32>
    %2 = tile.load %arg0[%0] pad %arg1 : !tile.tensor<?xf32> -> !tile<8xf32>
    %3 = tile.prefetch %arg0[%0] pad %arg1 : !tile.tensor<?xf32> -> !tile<8xf32>
    %4 = tile.load_scalar %arg0[%0] pad %arg1 : !tile.tensor<?xf32> -> f32
    %5 = tile.gather %arg0[%1] pad %arg1 : !tile.tensor<?xf32>, !tile<8xi32> -> !tile<8xf32>
    tile.store %arg0[%0], %2 : !tile.tensor<?xf32>, !tile<8xf32>
    tile.atomic max %arg0[%0], %2 : !tile.tensor<?xf32>, !tile<8xf32>
    tile.store_scalar %arg0[%0], %arg1 : !tile.tensor<?xf32>, f32
    tile.scatter %arg0[%1], %2 : !tile.tensor<?xf32>, [!tile<8xi32>], !tile<8xf32>
    %6 = tile.view %arg0[%0] sizes[%0, %0] : !tile.tensor<?xf32> -> !tile.tensor<?x?xf32>
    %7 = tile.clip %6 ends[%0, %0] : !tile.tensor<?x?xf32> -> !tile.tensor<?x?xf32>
    %8 = tile.take %2[%1] : !tile<8xf32>, !tile<8xi32> -> !tile<8xf32>
    return
  }
  func.func @control(%arg0: i64, %arg1: i1) {
    %0 = tile.block_idx
    %1 = tile.block_num
    %2 = tile.iota axis 0 : !tile<8xi32>
    %3 = scf.for %arg2 = %0 to %arg0 step %1 iter_args(%arg3 = %2) -> (!tile<8xi32>)  : i64 {
      scf.if %arg1 {
        tile.print "{}: {}", %arg2, %arg3 : i64, !tile<8xi32>
      }
      scf.yield %arg3 : !tile<8xi32>
    } {tile.buffers = 2 : i64}
    tile.barrier
    tile.print "done"
    tile.assert %arg1, "expected a \22yes\22"
    return
  }
}
