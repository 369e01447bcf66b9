// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix | FileCheck %s

// CHECK-LABEL: @signature(
// CHECK-SAME: %x: !pto.ptr<ui8>, %x_size1: index, %x_stride0: index, %arg1: i64, %arg2: !pto.ptr<i8>, %arg2_size0: index, %arg3: i1)
func.func @signature(%x: !tile.tensor<4x?x2xui8, strides = [?, 2, ?]> loc("x"), %n: i64, %m: !tile.tensor<?xi1>, %b: i1) {
  return
}

// The index is a multiple of 128 below 8192, so it is at most 8064.
// CHECK-LABEL: @steps_that_divide_the_size(
// CHECK-NOT: scf.if
// CHECK: pto.partition_view %arg0_view, offsets = [%i], sizes = [%c128]
func.func @steps_that_divide_the_size(%t: !tile.tensor<8192xf32, strides = [1]>, %s: f32) {
  %width = tile.constant 128 : i64
  %block = tile.block_idx
  %blocks = tile.block_num
  %begin = tile.mul %block, %width : i64
  %step = tile.mul %blocks, %width : i64
  %end = tile.dim %t axis 0 : !tile.tensor<8192xf32, strides = [1]>
  %x = tile.splat %s : !tile<128xf32>
  scf.for %i = %begin to %end step %step : i64 {
    tile.store %t[%i], %x : !tile.tensor<8192xf32, strides = [1]>, !tile<128xf32>
  }
  return
}

// The last tile is short, but none is empty.
// CHECK-LABEL: @ragged_end(
// CHECK: %[[LEFT:.*]] = arith.subi %c8191, %i
// CHECK-NEXT: %count = arith.minsi %[[LEFT]], %c128
// CHECK-NEXT: pto.subview %splat[%c0, %c0] sizes [1, 128] valid [%c1, %count]
// CHECK-NEXT: pto.partition_view %arg0_view, offsets = [%i], sizes = [%count]
func.func @ragged_end(%t: !tile.tensor<8191xf32, strides = [1]>, %s: f32) {
  %width = tile.constant 128 : i64
  %block = tile.block_idx
  %blocks = tile.block_num
  %begin = tile.mul %block, %width : i64
  %step = tile.mul %blocks, %width : i64
  %end = tile.dim %t axis 0 : !tile.tensor<8191xf32, strides = [1]>
  %x = tile.splat %s : !tile<128xf32>
  scf.for %i = %begin to %end step %step : i64 {
    tile.store %t[%i], %x : !tile.tensor<8191xf32, strides = [1]>, !tile<128xf32>
  }
  return
}

// CHECK-LABEL: @fixed_edge(
// CHECK-NOT: scf.if
// CHECK: pto.tload ins({{.*}} : !pto.partition_tensor_view<3x5xf32>) outs(%arg0_tile_0 : !pto.tile_buf<vec, 4x8xf32, valid=3x5>)
// CHECK: pto.tfillpad ins(%arg0_tile_0 : {{.*}}, pad=1>)
func.func @fixed_edge(%t: !tile.tensor<3x5xf32, strides = [5, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad = tile.constant 0.0 : f32
  %x = tile.load %t[%c0, %c0] pad %pad : !tile.tensor<3x5xf32, strides = [5, 1]> -> !tile<4x8xf32>
  tile.print "{}", %x : !tile<4x8xf32>
  return
}

// CHECK-LABEL: @wholly_outside(
// CHECK-NOT: pto.tload
// CHECK: pto.texpands ins(%arg1 :
// CHECK-NOT: pto.tload
// CHECK: return
func.func @wholly_outside(%t: !tile.tensor<8192xf32, strides = [1]>, %pad: f32) {
  %far = tile.constant -8 : i64
  %x = tile.load %t[%far] pad %pad : !tile.tensor<8192xf32, strides = [1]> -> !tile<8xf32>
  tile.print "{}", %x : !tile<8xf32>
  return
}

// CHECK-LABEL: @empty_tensor(
// CHECK-NOT: pto.tload
// CHECK: pto.texpands ins(%arg1 :
func.func @empty_tensor(%t: !tile.tensor<5x0xf32, strides = [0, 0]>, %pad: f32, %i: i64) {
  %x = tile.load %t[%i, %i] pad %pad : !tile.tensor<5x0xf32, strides = [0, 0]> -> !tile<8x8xf32>
  tile.print "{}", %x : !tile<8x8xf32>
  return
}

// An offset that may be negative needs lanes moved, but only at the edge.
// CHECK-LABEL: @any_offset(
// CHECK: %skip = arith.subi
// CHECK: scf.if
// CHECK:   pto.tload ins({{.*}}) outs(%arg0_tile_{{[0-9]+}} :
// CHECK: } else {
// CHECK:   pto.texpands ins({{.*}}) outs(%arg0_tile :
// CHECK:   scf.if %any_inside {
// CHECK:     pto.tload ins({{.*}}) outs(%stage :
// CHECK:     scf.for %lane = %c0 to %count
// CHECK:       %[[AT:.*]] = arith.addi %lane, %skip
// CHECK:       pto.tgetval ins(%stage, %lane
// CHECK:       pto.tsetval ins(%[[AT]], {{.*}}) outs(%arg0_tile :
func.func @any_offset(%t: !tile.tensor<?xf32>, %i: i64) {
  %pad = tile.constant 0.0 : f32
  %x = tile.load %t[%i] pad %pad : !tile.tensor<?xf32> -> !tile<64xf32>
  tile.print "{}", %x : !tile<64xf32>
  return
}

// CHECK-LABEL: @any_pad(
// CHECK: scf.if %is_short
// CHECK-NOT: pto.tfillpad
// CHECK: pto.texpands ins(%arg1 :
// CHECK: pto.tload
// CHECK: pto.tsetval
func.func @any_pad(%t: !tile.tensor<?xf32>, %pad: f32) {
  %c0 = tile.constant 0 : i64
  %x = tile.load %t[%c0] pad %pad : !tile.tensor<?xf32> -> !tile<64xf32>
  tile.print "{}", %x : !tile<64xf32>
  return
}

// CHECK-LABEL: @leading_axes_fold_into_rows(
// CHECK: %[[ROWS:.*]] = arith.muli %count, %c4
// CHECK: pto.subview %arg0_tile[%c0, %c0] sizes [8, 16] valid [%[[ROWS]], %c16]
// CHECK: pto.tload ins({{.*}} : !pto.partition_tensor_view<?x4x16xf32>)
// CHECK: pto.tfillpad
func.func @leading_axes_fold_into_rows(%t: !tile.tensor<?x4x16xf32, strides = [64, 16, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad = tile.constant 0.0 : f32
  %x = tile.load %t[%c0, %c0, %c0] pad %pad : !tile.tensor<?x4x16xf32, strides = [64, 16, 1]> -> !tile<2x4x16xf32>
  tile.print "{}", %x : !tile<2x4x16xf32>
  return
}

// CHECK-LABEL: @atomic_add(
// CHECK: pto.tstore ins({{.*}}) {atomicType = #pto<atomic_type atomic_add>}
func.func @atomic_add(%t: !tile.tensor<8192xf32, strides = [1]>, %s: f32) {
  %c0 = tile.constant 0 : i64
  %x = tile.splat %s : !tile<8xf32>
  tile.atomic add %t[%c0], %x : !tile.tensor<8192xf32, strides = [1]>, !tile<8xf32>
  return
}

// CHECK-LABEL: @scalar_of_an_input(
// CHECK: scf.if %any_inside -> (f32) {
// CHECK:   %[[AT:.*]] = arith.muli {{.*}}, %c3
// CHECK:   pto.load_scalar %arg0[%[[AT]]]
// CHECK: } else {
// CHECK:   scf.yield %arg2
func.func @scalar_of_an_input(%t: !tile.tensor<?xf32, strides = [3]>, %i: i64, %pad: f32) {
  %y = tile.load_scalar %t[%i] pad %pad : !tile.tensor<?xf32, strides = [3]> -> f32
  tile.print "{}", %y : f32
  return
}

// These are transfers, which the scalar cache cannot leave stale.
// CHECK-LABEL: @scalars_of_an_output(
// CHECK-NOT: _scalar
// CHECK: pto.tload ins({{.*}} : !pto.partition_tensor_view<1xf32>)
// CHECK: pto.tgetval
// CHECK: pto.tsetval
// CHECK: pto.tstore ins({{.*}}) outs({{.*}} : !pto.partition_tensor_view<1xf32>)
func.func @scalars_of_an_output(%t: !tile.tensor<?xf32>, %i: i64, %j: i64, %pad: f32) {
  %y = tile.load_scalar %t[%i] pad %pad : !tile.tensor<?xf32> -> f32
  tile.store_scalar %t[%j], %y : !tile.tensor<?xf32>, f32
  return
}

// CHECK-LABEL: @gather_and_scatter(
// CHECK: scf.for %lane = %c0 to %c8
// CHECK:   pto.tgetval ins(%mul
// CHECK:   scf.if
// CHECK:     pto.load_scalar %arg0
// CHECK:   pto.tsetval ins({{.*}}) outs(%gather
// CHECK: scf.for
// CHECK:   pto.tgetval ins(%gather
// CHECK:   scf.if
// CHECK:     pto.tstore
func.func @gather_and_scatter(%from: !tile.tensor<?xf32>, %to: !tile.tensor<?xf32>, %pad: f32) {
  %lane = tile.iota axis 0 : !tile<8xi32>
  %at = tile.mul %lane, %lane : !tile<8xi32>
  %x = tile.gather %from[%at] pad %pad : !tile.tensor<?xf32>, !tile<8xi32> -> !tile<8xf32>
  tile.scatter %to[%at], %x : !tile.tensor<?xf32>, [!tile<8xi32>], !tile<8xf32>
  return
}

// Its index is both at least 1 and below 0, from which nothing may be concluded.
// CHECK-LABEL: @loop_that_never_runs(
// CHECK: scf.for
// CHECK: pto.tstore
func.func @loop_that_never_runs(%t: !tile.tensor<12xf32, strides = [1]>, %s: f32) {
  %c0 = tile.constant 0 : i64
  %c1 = tile.constant 1 : i64
  %x = tile.splat %s : !tile<8xf32>
  scf.for %i = %c1 to %c0 step %c1 : i64 {
    tile.store %t[%i], %x : !tile.tensor<12xf32, strides = [1]>, !tile<8xf32>
  }
  return
}

// CHECK-LABEL: @strided_lanes(
// CHECK: pto.make_tensor_view %{{.*}}, shape = [%c8, %c1], strides = [%c3, %c1]
// CHECK: scf.for
// CHECK:   pto.tsetval ins({{.*}}) outs(%stage
// CHECK: pto.tstore ins(%stage : !pto.tile_buf<vec, 8x8xf32, valid=8x1>)
func.func @strided_lanes(%t: !tile.tensor<8xf32, strides = [3]>, %s: f32) {
  %c0 = tile.constant 0 : i64
  %x = tile.splat %s : !tile<8xf32>
  tile.store %t[%c0], %x : !tile.tensor<8xf32, strides = [3]>, !tile<8xf32>
  return
}

// CHECK-LABEL: @more_rows_than_a_transfer_takes(
// CHECK: pto.tstore ins({{.*}} : !pto.partition_tensor_view<4095x8xf32>)
// CHECK: pto.tstore ins({{.*}} : !pto.partition_tensor_view<5x8xf32>)
func.func @more_rows_than_a_transfer_takes(%t: !tile.tensor<4100x8xf32, strides = [8, 1]>, %s: f32) {
  %c0 = tile.constant 0 : i64
  %x = tile.splat %s : !tile<4100x8xf32>
  tile.store %t[%c0, %c0], %x : !tile.tensor<4100x8xf32, strides = [8, 1]>, !tile<4100x8xf32>
  return
}

// CHECK-LABEL: @unsigned_atomic_add(
// CHECK: pto.castptr %arg0 : !pto.ptr<ui32> -> !pto.ptr<i32>
// CHECK: pto.tstore ins({{.*}}) {atomicType = #pto<atomic_type atomic_add>}
func.func @unsigned_atomic_add(%t: !tile.tensor<8xui32, strides = [1]>, %s: ui32) {
  %c0 = tile.constant 0 : i64
  %x = tile.splat %s : !tile<8xui32>
  tile.atomic add %t[%c0], %x : !tile.tensor<8xui32, strides = [1]>, !tile<8xui32>
  return
}
