// Every instruction but the loads and stores is listed.
// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix | grep -v "pto.tload\|pto.tstore" \
// RUN:   | FileCheck %s --implicit-check-not="pto.t{{[a-z]+}} ins"

// CHECK-LABEL: @reshape_of_whole_blocks(
// CHECK: pto.treshape %arg0_tile : {{.*}} -> !pto.tile_buf<vec, 16x16xf32>
func.func @reshape_of_whole_blocks(%x_in: !tile.tensor<8x32xf32, strides = [32, 1]>, %out: !tile.tensor<16x16xf32, strides = [16, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<8x32xf32, strides = [32, 1]> -> !tile<8x32xf32>
  %y = tile.reshape %x : !tile<8x32xf32> -> !tile<16x16xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<16x16xf32, strides = [16, 1]>, !tile<16x16xf32>
  return
}

// CHECK-LABEL: @reshape_of_ragged_rows(
// CHECK: scf.for
// CHECK: arith.divui {{.*}}, %c6
// CHECK: pto.tgetval ins
// CHECK: pto.tsetval ins
func.func @reshape_of_ragged_rows(%x_in: !tile.tensor<4x6xf32, strides = [6, 1]>, %out: !tile.tensor<24xf32, strides = [1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<4x6xf32, strides = [6, 1]> -> !tile<4x6xf32>
  %y = tile.reshape %x : !tile<4x6xf32> -> !tile<24xf32>
  tile.store %out[%c0], %y : !tile.tensor<24xf32, strides = [1]>, !tile<24xf32>
  return
}

// CHECK-LABEL: @transpose(
// CHECK: pto.ttrans ins({{.*}}) outs(%transpose : !pto.tile_buf<vec, 11x16xf32, valid=11x5>)
func.func @transpose(%x_in: !tile.tensor<5x11xf32, strides = [11, 1]>, %out: !tile.tensor<11x5xf32, strides = [5, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<5x11xf32, strides = [11, 1]> -> !tile<5x11xf32>
  %y = tile.transpose %x [1, 0] : !tile<5x11xf32> -> !tile<11x5xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<11x5xf32, strides = [5, 1]>, !tile<11x5xf32>
  return
}

// CHECK-LABEL: @transpose_of_three_axes(
// CHECK-COUNT-3: scf.for
// CHECK: pto.tgetval ins
// CHECK: pto.tsetval ins
func.func @transpose_of_three_axes(%x_in: !tile.tensor<2x3x8xf32, strides = [24, 8, 1]>, %out: !tile.tensor<8x2x3xf32, strides = [6, 3, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0, %c0] pad %pad_f32 : !tile.tensor<2x3x8xf32, strides = [24, 8, 1]> -> !tile<2x3x8xf32>
  %y = tile.transpose %x [2, 0, 1] : !tile<2x3x8xf32> -> !tile<8x2x3xf32>
  tile.store %out[%c0, %c0, %c0], %y : !tile.tensor<8x2x3xf32, strides = [6, 3, 1]>, !tile<8x2x3xf32>
  return
}

// A run-time offset is clamped.
// CHECK-LABEL: @slice_of_rows(
// CHECK: %[[LOW:.*]] = arith.maxsi {{.*}}, %c0
// CHECK: %[[ROW:.*]] = arith.minsi %[[LOW]], %c6
// CHECK: pto.subview %arg0_tile[%[[ROW]], %c0] sizes [2, 16] valid [%c2, %c11]
// CHECK: pto.tmov ins
func.func @slice_of_rows(%x_in: !tile.tensor<8x32xf32, strides = [32, 1]>, %out: !tile.tensor<2x11xf32, strides = [11, 1]>, %i: i64) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<8x32xf32, strides = [32, 1]> -> !tile<8x32xf32>
  %y = tile.slice %x[%i, %c0] : !tile<8x32xf32> -> !tile<2x11xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<2x11xf32, strides = [11, 1]>, !tile<2x11xf32>
  return
}

// CHECK-LABEL: @slice_off_the_blocks(
// CHECK-COUNT-2: scf.for
// CHECK: pto.tgetval ins
// CHECK: pto.tsetval ins
func.func @slice_off_the_blocks(%x_in: !tile.tensor<8x32xf32, strides = [32, 1]>, %out: !tile.tensor<2x11xf32, strides = [11, 1]>, %i: i64) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<8x32xf32, strides = [32, 1]> -> !tile<8x32xf32>
  %y = tile.slice %x[%c0, %i] : !tile<8x32xf32> -> !tile<2x11xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<2x11xf32, strides = [11, 1]>, !tile<2x11xf32>
  return
}

// CHECK-LABEL: @concat(
// CHECK: pto.subview %concat[%c0, %c0] sizes [8, 32]
// CHECK: pto.tmov ins
// CHECK: pto.subview %concat[%c0, %c32] sizes [8, 32]
// CHECK: pto.tmov ins
func.func @concat(%x_in: !tile.tensor<8x32xf32, strides = [32, 1]>, %z_in: !tile.tensor<8x32xf32, strides = [32, 1]>, %out: !tile.tensor<8x64xf32, strides = [64, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<8x32xf32, strides = [32, 1]> -> !tile<8x32xf32>
  %z = tile.load %z_in[%c0, %c0] pad %pad_f32 : !tile.tensor<8x32xf32, strides = [32, 1]> -> !tile<8x32xf32>
  %y = tile.concat %x, %z axis 1 : !tile<8x32xf32>, !tile<8x32xf32> -> !tile<8x64xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x64xf32, strides = [64, 1]>, !tile<8x64xf32>
  return
}

// CHECK-LABEL: @iota_along_rows(
// CHECK: pto.tci ins(%c0_i32 :
// CHECK: pto.tcolexpand ins
func.func @iota_along_rows(%out: !tile.tensor<8x32xi32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %y = tile.iota axis 1 : !tile<8x32xi32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x32xi32, strides = [32, 1]>, !tile<8x32xi32>
  return
}

// CHECK-LABEL: @iota_down_columns(
// CHECK: pto.tci ins(%c0_i32 :
// CHECK: pto.trowexpand ins
func.func @iota_down_columns(%out: !tile.tensor<8x32xi32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %y = tile.iota axis 0 : !tile<8x32xi32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x32xi32, strides = [32, 1]>, !tile<8x32xi32>
  return
}

// CHECK-LABEL: @broadcast_of_one_lane(
// CHECK: pto.tgetval ins
// CHECK: pto.texpands ins
func.func @broadcast_of_one_lane(%x_in: !tile.tensor<1x1xf32, strides = [1, 1]>, %out: !tile.tensor<8x32xf32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<1x1xf32, strides = [1, 1]> -> !tile<1x1xf32>
  %y = tile.broadcast %x : !tile<1x1xf32> -> !tile<8x32xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x32xf32, strides = [32, 1]>, !tile<8x32xf32>
  return
}

// CHECK-LABEL: @broadcast_of_a_middle_axis(
// CHECK-COUNT-2: scf.for
// CHECK-NOT: pto.tgetval
// CHECK: pto.tmov ins
func.func @broadcast_of_a_middle_axis(%x_in: !tile.tensor<2x1x8xf32, strides = [8, 8, 1]>, %out: !tile.tensor<2x3x8xf32, strides = [24, 8, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0, %c0] pad %pad_f32 : !tile.tensor<2x1x8xf32, strides = [8, 8, 1]> -> !tile<2x1x8xf32>
  %y = tile.broadcast %x : !tile<2x1x8xf32> -> !tile<2x3x8xf32>
  tile.store %out[%c0, %c0, %c0], %y : !tile.tensor<2x3x8xf32, strides = [24, 8, 1]>, !tile<2x3x8xf32>
  return
}

// CHECK-LABEL: @item(
// CHECK: %item = pto.tgetval ins(%arg0_tile, %c0 :
// CHECK: pto.texpands ins(%item :
func.func @item(%x_in: !tile.tensor<1xf32, strides = [1]>, %out: !tile.tensor<8x32xf32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0] pad %pad_f32 : !tile.tensor<1xf32, strides = [1]> -> !tile<1xf32>
  %s = tile.item %x : !tile<1xf32>
  %y = tile.splat %s : !tile<8x32xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x32xf32, strides = [32, 1]>, !tile<8x32xf32>
  return
}
