// Every instruction but the loads and stores is listed.
// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix | grep -v "pto.tload\|pto.tstore" \
// RUN:   | FileCheck %s --implicit-check-not="pto.t{{[a-z]+}} ins"

// CHECK-LABEL: @f32_to_f16(
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} {rmode = #pto<round_mode TRUNC>} : {{.*}}) outs(%as_f16 :
func.func @f32_to_f16(%x_in: !tile.tensor<4x32xf32, strides = [32, 1]>, %out: !tile.tensor<4x32xf16, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<4x32xf32, strides = [32, 1]> -> !tile<4x32xf32>
  %y = tile.cast %x toward_zero : !tile<4x32xf32> -> !tile<4x32xf16>
  tile.store %out[%c0, %c0], %y : !tile.tensor<4x32xf16, strides = [32, 1]>, !tile<4x32xf16>
  return
}

// CHECK-LABEL: @f32_to_i32(
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} {rmode = #pto<round_mode TRUNC>, satmode = #pto<saturation_mode ON>} : {{.*}}) outs(%as_i32 :
func.func @f32_to_i32(%x_in: !tile.tensor<4x32xf32, strides = [32, 1]>, %out: !tile.tensor<4x32xi32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<4x32xf32, strides = [32, 1]> -> !tile<4x32xf32>
  %y = tile.cast %x : !tile<4x32xf32> -> !tile<4x32xi32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<4x32xi32, strides = [32, 1]>, !tile<4x32xi32>
  return
}

// CHECK-LABEL: @i8_to_f32(
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} : {{.*}}) outs(%as_f16 :
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} : {{.*}}) outs(%as_f32 :
func.func @i8_to_f32(%x_in: !tile.tensor<4x32xi8, strides = [32, 1]>, %out: !tile.tensor<4x32xf32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_i8 = tile.constant 0 : i8
  %x = tile.load %x_in[%c0, %c0] pad %pad_i8 : !tile.tensor<4x32xi8, strides = [32, 1]> -> !tile<4x32xi8>
  %y = tile.cast %x : !tile<4x32xi8> -> !tile<4x32xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<4x32xf32, strides = [32, 1]>, !tile<4x32xf32>
  return
}

// CHECK-LABEL: @f32_to_i8(
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} {rmode = #pto<round_mode RINT>, satmode = #pto<saturation_mode ON>} : {{.*}}) outs(%as_i16 :
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} {rmode = #pto<round_mode RINT>} : {{.*}}) outs(%as_f16 :
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} {rmode = #pto<round_mode RINT>, satmode = #pto<saturation_mode ON>} : {{.*}}) outs(%as_i8 :
func.func @f32_to_i8(%x_in: !tile.tensor<4x32xf32, strides = [32, 1]>, %out: !tile.tensor<4x32xi8, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<4x32xf32, strides = [32, 1]> -> !tile<4x32xf32>
  %y = tile.cast %x nearest_even : !tile<4x32xf32> -> !tile<4x32xi8>
  tile.store %out[%c0, %c0], %y : !tile.tensor<4x32xi8, strides = [32, 1]>, !tile<4x32xi8>
  return
}

// Integers wrap.
// CHECK-LABEL: @i32_to_ui8(
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} : {{.*}}) outs(%as_i16 :
// CHECK: pto.tands ins(%as_i16, %c255_i16
// CHECK: pto.tcvt ins(%low_bytes
// CHECK: pto.tcvt ins(%as_f16
func.func @i32_to_ui8(%x_in: !tile.tensor<4x32xi32, strides = [32, 1]>, %out: !tile.tensor<4x32xui8, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_i32 = tile.constant 0 : i32
  %x = tile.load %x_in[%c0, %c0] pad %pad_i32 : !tile.tensor<4x32xi32, strides = [32, 1]> -> !tile<4x32xi32>
  %y = tile.cast %x : !tile<4x32xi32> -> !tile<4x32xui8>
  tile.store %out[%c0, %c0], %y : !tile.tensor<4x32xui8, strides = [32, 1]>, !tile<4x32xui8>
  return
}

// The bits are the same.
// CHECK-LABEL: @i32_to_ui32(
func.func @i32_to_ui32(%x_in: !tile.tensor<4x32xi32, strides = [32, 1]>, %out: !tile.tensor<4x32xui32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_i32 = tile.constant 0 : i32
  %x = tile.load %x_in[%c0, %c0] pad %pad_i32 : !tile.tensor<4x32xi32, strides = [32, 1]> -> !tile<4x32xi32>
  %y = tile.cast %x : !tile<4x32xi32> -> !tile<4x32xui32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<4x32xui32, strides = [32, 1]>, !tile<4x32xui32>
  return
}

// CHECK-LABEL: @floor(
// CHECK: pto.tcvt ins(%{{[a-z0-9_]+}} {rmode = #pto<round_mode FLOOR>} : {{.*}}) outs(%as_f32 :
func.func @floor(%x_in: !tile.tensor<8x32xf32, strides = [32, 1]>, %out: !tile.tensor<8x32xf32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<8x32xf32, strides = [32, 1]> -> !tile<8x32xf32>
  %y = tile.floor %x : !tile<8x32xf32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x32xf32, strides = [32, 1]>, !tile<8x32xf32>
  return
}

// CHECK-LABEL: @both_sides_allocated_alike(
// CHECK: pto.tcvt ins({{.*}} : !pto.tile_buf<vec, 2x16xf32, valid=2x8>) outs({{.*}} : !pto.tile_buf<vec, 2x16xf16, valid=2x8>)
func.func @both_sides_allocated_alike(%x_in: !tile.tensor<2x8xf32, strides = [8, 1]>, %out: !tile.tensor<2x8xf16, strides = [8, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_f32 = tile.constant 0.0 : f32
  %x = tile.load %x_in[%c0, %c0] pad %pad_f32 : !tile.tensor<2x8xf32, strides = [8, 1]> -> !tile<2x8xf32>
  %y = tile.cast %x : !tile<2x8xf32> -> !tile<2x8xf16>
  tile.store %out[%c0, %c0], %y : !tile.tensor<2x8xf16, strides = [8, 1]>, !tile<2x8xf16>
  return
}
