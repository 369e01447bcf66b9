// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix | FileCheck %s

// After one check, the loop is that of a parameter with these sizes.
// CHECK-LABEL: @constant_sizes(
// CHECK: scf.if %fails
// CHECK: pto.trap
// CHECK: pto.make_tensor_view %arg0, shape = [%c64, %c128], strides = [%c128, %c1]
// CHECK-NOT: scf.if
// CHECK: pto.partition_view %{{.*}}, offsets = [%i, %c0], sizes = [%c1, %c128]
// CHECK-NOT: scf.if
// CHECK: return
func.func @constant_sizes(%t: !tile.tensor<?xf32>, %s: f32) {
  %zero = tile.constant 0 : i64
  %rows = tile.constant 64 : i64
  %cols = tile.constant 128 : i64
  %v = tile.view %t[%zero] sizes [%rows, %cols] : !tile.tensor<?xf32> -> !tile.tensor<?x?xf32>
  %block = tile.block_idx
  %blocks = tile.block_num
  %x = tile.splat %s : !tile<1x128xf32>
  scf.for %i = %block to %rows step %blocks : i64 {
    tile.store %v[%i, %zero], %x : !tile.tensor<?x?xf32>, !tile<1x128xf32>
  }
  return
}

// The check bounds the size, so the loop cannot run away and its index is inside.
// CHECK-LABEL: @run_time_size(
// CHECK: pto.trap
// CHECK: pto.addptr
// CHECK-NOT: %trips
// CHECK-NOT: scf.if
// CHECK: return
func.func @run_time_size(%t: !tile.tensor<?xf32>, %offset: i64, %n: i64, %s: f32) {
  %zero = tile.constant 0 : i64
  %width = tile.constant 128 : i64
  %v = tile.view %t[%offset] sizes [%n] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
  %x = tile.splat %s : !tile<128xf32>
  scf.for %i = %zero to %n step %width : i64 {
    tile.store %v[%i], %x : !tile.tensor<?xf32>, !tile<128xf32>
  }
  return
}

// What a check in a branch has shown does not hold after it.
// CHECK-LABEL: @checked_in_a_branch(
// CHECK: pto.trap
// CHECK: %trips
func.func @checked_in_a_branch(%t: !tile.tensor<?xf32>, %taken: i1, %n: i64, %s: f32) {
  %zero = tile.constant 0 : i64
  %width = tile.constant 128 : i64
  %x = tile.splat %s : !tile<128xf32>
  scf.if %taken {
    %v = tile.view %t[%zero] sizes [%n] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
    tile.store %v[%zero], %x : !tile.tensor<?xf32>, !tile<128xf32>
  }
  scf.for %i = %zero to %n step %width : i64 {
    tile.store %t[%i], %x : !tile.tensor<?xf32>, !tile<128xf32>
  }
  return
}

// CHECK-LABEL: @whole_rows(
// CHECK-NOT: pto.tsetval
// CHECK-COUNT-8: pto.tload ins(%{{.*}} : !pto.partition_tensor_view<1x64xf32>)
// CHECK-NOT: pto.tsetval
// CHECK: scf.for
// CHECK: pto.tstore {{.*}} outs(%{{.*}} : !pto.partition_tensor_view<1x64xf32>)
func.func @whole_rows(%t: !tile.tensor<?x64xf32>, %ids: !tile.tensor<8xi32>, %pad: f32) {
  %zero = tile.constant 0 : i64
  %none = tile.constant 0 : i32
  %line = tile.load %ids[%zero] pad %none : !tile.tensor<8xi32> -> !tile<8xi32>
  %column = tile.reshape %line : !tile<8xi32> -> !tile<8x1xi32>
  %rows = tile.broadcast %column : !tile<8x1xi32> -> !tile<8x64xi32>
  %cols = tile.iota axis 1 : !tile<8x64xi32>
  %x = tile.gather %t[%rows, %cols] pad %pad : !tile.tensor<?x64xf32>, !tile<8x64xi32>, !tile<8x64xi32> -> !tile<8x64xf32>
  tile.scatter %t[%rows, %cols], %x : !tile.tensor<?x64xf32>, [!tile<8x64xi32>, !tile<8x64xi32>], !tile<8x64xf32>
  return
}

// A quotient that is rounded down is not negative if its operands are not, so the cube core can
// load the tile alone.
// CHECK-LABEL: @offset_by_floor_division(
// CHECK-SAME: kernel_kind<cube>
func.func @offset_by_floor_division(%a: !tile.tensor<?x?xf16>, %c: !tile.tensor<?x?xf32>) {
  %zero = tile.constant 0 : i64
  %one = tile.constant 1 : i64
  %three = tile.constant 3 : i64
  %block = tile.block_idx
  %rest = tile.rem %block, %three : i64
  %rest_below = tile.cmp lt %rest, %zero : i64
  %divisor_below = tile.cmp lt %three, %zero : i64
  %opposed = tile.cmp ne %rest_below, %divisor_below : i1
  %inexact = tile.cmp ne %rest, %zero : i64
  %is_off = tile.and %inexact, %opposed : i1
  %quotient = tile.div %block, %three : i64
  %lower = tile.sub %quotient, %one : i64
  %row = tile.select %is_off, %lower, %quotient : i64
  %pad = tile.constant 0.0 : f16
  %x = tile.load %a[%row, %zero] pad %pad : !tile.tensor<?x?xf16> -> !tile<16x16xf16>
  %nothing = tile.constant 0.0 : f32
  %start = tile.splat %nothing : !tile<16x16xf32>
  %y = tile.matmul %x, %x, %start : !tile<16x16xf16>, !tile<16x16xf16> -> !tile<16x16xf32>
  tile.store %c[%row, %zero], %y : !tile.tensor<?x?xf32>, !tile<16x16xf32>
  return
}
