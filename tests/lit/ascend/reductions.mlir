// Every instruction but the loads and stores is listed.
// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix | grep -v "pto.tload\|pto.tstore" \
// RUN:   | FileCheck %s --implicit-check-not="pto.t{{[a-z]+}} ins"

// The dense column is turned into rows for the store.
// CHECK-LABEL: @rows(
// CHECK: pto.trowmin ins({{.*}}) outs(%rowmin : !pto.tile_buf<vec, 8x1xf32, valid=6x1, blayout=col_major>)
// CHECK: pto.ttrans ins({{.*}}) outs(%reshaped : !pto.tile_buf<vec, 6x8xf32, valid=6x1>)
func.func @rows(%x_in: !tile.tensor<6x11xf32, strides = [11, 1]>, %out: !tile.tensor<6x1xf32, strides = [1, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<6x11xf32, strides = [11, 1]> -> !tile<6x11xf32>
  %y = tile.reduce min %x axis 1 : !tile<6x11xf32> -> !tile<6x1xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<6x1xf32, strides = [1, 1]>, !tile<6x1xf32>
  return
}

// CHECK-LABEL: @columns(
// CHECK: pto.tcolprod ins
func.func @columns(%x_in: !tile.tensor<8x32xi32, strides = [32, 1]>, %out: !tile.tensor<1x32xi32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_i32 = tile.constant 0 : i32
  %x = tile.load %x_in[%c0, %c0] pad %pad_i32 : !tile.tensor<8x32xi32, strides = [32, 1]> -> !tile<8x32xi32>
  %y = tile.reduce mul %x axis 0 : !tile<8x32xi32> -> !tile<1x32xi32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<1x32xi32, strides = [32, 1]>, !tile<1x32xi32>
  return
}

// CHECK-LABEL: @middle_axis(
// CHECK: scf.for %lane = %c0 to %c3
// CHECK: pto.subview %arg0_tile[%{{.*}}, %c0] sizes [4, 32]
// CHECK: pto.subview %colmax[%lane, %c0] sizes [1, 32]
// CHECK: pto.tcolmax ins
func.func @middle_axis(%x_in: !tile.tensor<3x4x32xf32, strides = [128, 32, 1]>, %out: !tile.tensor<3x1x32xf32, strides = [32, 32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0, %c0] pad %pad_f32 : !tile.tensor<3x4x32xf32, strides = [128, 32, 1]> -> !tile<3x4x32xf32>
  %y = tile.reduce max %x axis 1 : !tile<3x4x32xf32> -> !tile<3x1x32xf32>
  tile.store %out[%c0, %c0, %c0], %y : !tile.tensor<3x1x32xf32, strides = [32, 32, 1]>, !tile<3x1x32xf32>
  return
}

// CHECK-LABEL: @outer_axis(
// CHECK: pto.treshape {{.*}} -> !pto.tile_buf<vec, 3x128xf32>
// CHECK: pto.tcolsum ins
func.func @outer_axis(%x_in: !tile.tensor<3x4x32xf32, strides = [128, 32, 1]>, %out: !tile.tensor<1x4x32xf32, strides = [128, 32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0, %c0] pad %pad_f32 : !tile.tensor<3x4x32xf32, strides = [128, 32, 1]> -> !tile<3x4x32xf32>
  %y = tile.reduce add %x axis 0 : !tile<3x4x32xf32> -> !tile<1x4x32xf32>
  tile.store %out[%c0, %c0, %c0], %y : !tile.tensor<1x4x32xf32, strides = [128, 32, 1]>, !tile<1x4x32xf32>
  return
}

// CHECK-LABEL: @f16_sums_in_f32(
// CHECK: pto.tcvt ins
// CHECK: pto.trowsum ins(%as_f32 :
// CHECK: pto.tcvt ins
func.func @f16_sums_in_f32(%x_in: !tile.tensor<3000xf16, strides = [1]>, %out: !tile.tensor<1xf16, strides = [1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f16 = tile.constant 0.0 : f16
  %x = tile.load %x_in[%c0] pad %pad_f16 : !tile.tensor<3000xf16, strides = [1]> -> !tile<3000xf16>
  %y = tile.reduce add %x axis 0 : !tile<3000xf16> -> !tile<1xf16>
  tile.store %out[%c0], %y : !tile.tensor<1xf16, strides = [1]>, !tile<1xf16>
  return
}

// CHECK-LABEL: @argmax(
// CHECK: pto.trowargmax ins({{.*}}) outs(%rowargmax : !pto.tile_buf<vec, 8x1xi32,
func.func @argmax(%x_in: !tile.tensor<1x64xf32, strides = [64, 1]>, %out: !tile.tensor<1x1xi32, strides = [1, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<1x64xf32, strides = [64, 1]> -> !tile<1x64xf32>
  %y = tile.arg_reduce max %x axis 1 : !tile<1x64xf32> -> !tile<1x1xi32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<1x1xi32, strides = [1, 1]>, !tile<1x1xi32>
  return
}

// CHECK-LABEL: @argmin_of_columns(
// CHECK: pto.tcolargmin ins
func.func @argmin_of_columns(%x_in: !tile.tensor<8x32xf32, strides = [32, 1]>, %out: !tile.tensor<1x32xi32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<8x32xf32, strides = [32, 1]> -> !tile<8x32xf32>
  %y = tile.arg_reduce min %x axis 0 : !tile<8x32xf32> -> !tile<1x32xi32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<1x32xi32, strides = [32, 1]>, !tile<1x32xi32>
  return
}

// CHECK-LABEL: @axis_of_one(
func.func @axis_of_one(%x_in: !tile.tensor<1x32xf32, strides = [32, 1]>, %out: !tile.tensor<1x32xf32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<1x32xf32, strides = [32, 1]> -> !tile<1x32xf32>
  %y = tile.reduce add %x axis 0 : !tile<1x32xf32> -> !tile<1x32xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<1x32xf32, strides = [32, 1]>, !tile<1x32xf32>
  return
}
