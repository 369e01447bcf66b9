// RUN: env TILEWRIGHT_SOC=Ascend910_9599 tilewright-opt %s --tile-to-pto | FileCheck %s
// RUN: env TILEWRIGHT_SOC=Ascend910_9391 tilewright-opt %s --tile-to-pto 2>&1 | FileCheck %s --check-prefix=A3
// RUN: env TILEWRIGHT_SOC=Ascend310P3 tilewright-opt %s --tile-to-pto | FileCheck %s --check-prefix=OLD

// A3-COUNT-2: pto.tadds ins
// A3: pto.tmax ins({{.*}}xi32>)
// OLD-LABEL: @order_of_i32(
// OLD: pto.tsub ins
// OLD: pto.tcmps ins({{.*}}xf32>

// CHECK: module attributes {pto.target_arch = "a5"}

// CHECK-LABEL: @unsigned_max(
// CHECK: pto.tmax ins({{.*}} : !pto.tile_buf<vec, 8x32xui32>, !pto.tile_buf<vec, 8x32xui32>)
func.func @unsigned_max(%x_in: !tile.tensor<8x32xui32, strides = [32, 1]>, %z_in: !tile.tensor<8x32xui32, strides = [32, 1]>, %out: !tile.tensor<8x32xui32, strides = [32, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_ui32 = tile.constant 0 : ui32
  %x = tile.load %x_in[%c0, %c0] pad %pad_ui32 : !tile.tensor<8x32xui32, strides = [32, 1]> -> !tile<8x32xui32>
  %z = tile.load %z_in[%c0, %c0] pad %pad_ui32 : !tile.tensor<8x32xui32, strides = [32, 1]> -> !tile<8x32xui32>
  %y = tile.max %x, %z : !tile<8x32xui32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x32xui32, strides = [32, 1]>, !tile<8x32xui32>
  return
}

// CHECK-LABEL: @order_of_i32(
// CHECK-NOT: pto.tmax
// CHECK: pto.tcmp ins({{.*}} {cmpMode = #pto<cmp lt>} : {{.*}}) outs({{.*}} : !pto.tile_buf<vec, 8x64xi8, valid=8x8>)
func.func @order_of_i32(%x_in: !tile.tensor<8x64xi32, strides = [64, 1]>, %z_in: !tile.tensor<8x64xi32, strides = [64, 1]>, %out: !tile.tensor<8x64xi32, strides = [64, 1]>) {
  %c0 = tile.constant 0 : i64
  %pad_i32 = tile.constant 0 : i32
  %x = tile.load %x_in[%c0, %c0] pad %pad_i32 : !tile.tensor<8x64xi32, strides = [64, 1]> -> !tile<8x64xi32>
  %z = tile.load %z_in[%c0, %c0] pad %pad_i32 : !tile.tensor<8x64xi32, strides = [64, 1]> -> !tile<8x64xi32>
  %m = tile.cmp lt %x, %z : !tile<8x64xi32>
  %y = tile.select %m, %z, %x : !tile<8x64xi32>
  tile.store %out[%c0, %c0], %y : !tile.tensor<8x64xi32, strides = [64, 1]>, !tile<8x64xi32>
  return
}
