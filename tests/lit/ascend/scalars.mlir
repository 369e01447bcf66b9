// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix | FileCheck %s

// CHECK-LABEL: @division(
// CHECK: %[[ZERO:.*]] = arith.cmpi eq, %arg1, %c0_i32
// CHECK: %[[MINUS:.*]] = arith.cmpi eq, %arg1, %c-1_i32
// CHECK: %[[EITHER:.*]] = arith.ori %[[ZERO]], %[[MINUS]]
// CHECK: %[[SAFE:.*]] = arith.select %[[EITHER]], %c1_i32, %arg1
// CHECK: arith.divsi %arg0, %[[SAFE]]
// CHECK: arith.select %[[MINUS]]
// CHECK: arith.select %[[ZERO]], %c0_i32
func.func @division(%a: i32, %b: i32) {
  %y = tile.div %a, %b : i32
  tile.print "{}", %y : i32
  return
}

// CHECK-LABEL: @division_by_a_positive_number(
// CHECK-NOT: arith.select
// CHECK: arith.divsi %{{.*}}, %block_num : index
// CHECK-NOT: arith.select
// CHECK: return
func.func @division_by_a_positive_number(%a: i64) {
  %n = tile.block_num
  %y = tile.div %a, %n : i64
  tile.print "{}", %y : i64
  return
}

// CHECK-LABEL: @constants_fold(
// CHECK-NEXT: %[[Y:.*]] = arith.constant 0 : i64
// CHECK-NEXT: pto.print ins("%lld\0A", %[[Y]]
func.func @constants_fold() {
  %a = tile.constant 7 : i64
  %b = tile.constant 0 : i64
  %y = tile.div %a, %b : i64
  tile.print "{}", %y : i64
  return
}

// CHECK-LABEL: @unsigned(
// CHECK-SAME: %arg0: i16, %arg1: i16
// CHECK: %[[INSIDE:.*]] = arith.cmpi ule, %arg1, %c15_i16
// CHECK: %[[SHIFTED:.*]] = arith.shrui %arg0
// CHECK: arith.select %[[INSIDE]], %[[SHIFTED]], %c0_i16
func.func @unsigned(%a: ui16, %b: ui16) {
  %y = tile.shr %a, %b : ui16
  tile.print "{}", %y : ui16
  return
}

// CHECK-LABEL: @f16_in_f32(
// CHECK-COUNT-2: arith.extf
// CHECK-NEXT: arith.addf {{.*}} : f32
// CHECK-NEXT: arith.truncf {{.*}} : f32 to f16
func.func @f16_in_f32(%a: f16, %b: f16) {
  %y = tile.add %a, %b : f16
  tile.print "{}", %y : f16
  return
}

// CHECK-LABEL: @nan_is_unequal(
// CHECK: arith.cmpf une
func.func @nan_is_unequal(%a: f32, %b: f32) {
  %y = tile.cmp ne %a, %b : f32
  tile.print "{}", %y : i1
  return
}

// CHECK-LABEL: @saturation(
// CHECK: %[[SAFE:.*]] = arith.select {{.*}}, %arg0,
// CHECK: arith.fptosi %[[SAFE]] : f32 to i8
// CHECK: arith.select {{.*}}, %c127_i8
// CHECK: arith.select {{.*}}, %c-128_i8
func.func @saturation(%a: f32) {
  %y = tile.cast %a : f32 -> i8
  tile.print "{}", %y : i8
  return
}

// CHECK-LABEL: @exp_on_the_vector_unit(
// CHECK: pto.texpands ins(%arg0 :
// CHECK: pto.texp ins
// CHECK: pto.tgetval ins
func.func @exp_on_the_vector_unit(%a: f32) {
  %y = tile.exp %a : f32
  tile.print "{}", %y : f32
  return
}
