// Kernels that stay on the cube core. Every instruction of the output is listed.
// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix \
// RUN:   | FileCheck %s --check-prefixes=CHECK,A2 --implicit-check-not="pto.t{{[a-z.]+}} ins"
// RUN: env TILEWRIGHT_SOC=Ascend950PR_9599 tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix \
// RUN:   | FileCheck %s --check-prefixes=CHECK,A5 --implicit-check-not="pto.t{{[a-z.]+}} ins"

!halves = !tile.tensor<256x256xf16, strides = [256, 1]>
!floats = !tile.tensor<256x256xf32, strides = [256, 1]>
!open = !tile.tensor<?x?xf16>

// The depth is cut into steps that fill half of L0B. A transpose moves nothing.
// CHECK-LABEL: @steps
// CHECK-SAME: #pto.kernel_kind<cube>
// CHECK: pto.tload ins({{.*}}) outs(%[[A:.*]] : !pto.tile_buf<mat, 32x192xf16,
// CHECK: pto.tload ins({{.*}}) outs(%[[B:.*]] : !pto.tile_buf<mat, 256x192xf16,
// CHECK: %[[TURNED:.*]] = pto.treshape %[[B]]
// A2:    pto.textract ins(%[[A]], %c0, %c0 : {{.*}}) outs(%left : !pto.tile_buf<left, 32x64xf16, slayout=row_major>)
// A5:    pto.textract ins(%[[A]], %c0, %c0 : {{.*}}) outs(%left : !pto.tile_buf<left, 32x64xf16, blayout=col_major, slayout=row_major>)
// CHECK: pto.textract ins(%[[TURNED]], %c0, %c0 : {{.*}}) outs(%right :
// CHECK: pto.tmatmul ins(%left, %right :
// CHECK: pto.textract ins(%[[A]], %c0, %c64 : {{.*}}) outs(%left_{{[0-9]+}} :
// CHECK: pto.textract ins(%[[TURNED]], %c64, %c0 : {{.*}}) outs(%right_{{[0-9]+}} :
// CHECK: pto.tmatmul.acc ins(%sum,
// CHECK: pto.textract ins(%[[A]], %c0, %c128 : {{.*}}) outs(%left :
// CHECK: pto.textract ins(%[[TURNED]], %c128, %c0 : {{.*}}) outs(%right :
// CHECK: pto.tmatmul.acc ins(%sum, %left, %right :
// CHECK: pto.tstore ins(%sum : {{.*}}atomic_add
func.func @steps(%a: !halves, %b: !halves, %c: !floats) {
  %o = tile.constant 0 : i64
  %pad = tile.constant 0.0 : f16
  %zero = tile.constant 0.0 : f32
  %zeros = tile.splat %zero : !tile<32x256xf32>
  %x = tile.load %a[%o, %o] pad %pad : !halves -> !tile<32x192xf16>
  %t = tile.load %b[%o, %o] pad %pad : !halves -> !tile<256x192xf16>
  %y = tile.transpose %t [1, 0] : !tile<256x192xf16> -> !tile<192x256xf16>
  %p = tile.matmul %x, %y, %zeros : !tile<32x192xf16>, !tile<192x256xf16> -> !tile<32x256xf32>
  tile.atomic add %c[%o, %o], %p : !floats, !tile<32x256xf32>
  return
}

// The bias is loaded ahead of the loop. After no trips, a product of zeros leaves just the bias.
// CHECK-LABEL: @linear
// CHECK-SAME: #pto.kernel_kind<cube>
// CHECK: pto.tload ins({{.*}}) outs(%[[ROW:.*]] : !pto.tile_buf<mat, 1x32xf32>)
// CHECK: %[[EMPTY:.*]] = scf.for {{.*}} iter_args(%[[FIRST:.*]] = %true)
// CHECK:   scf.if %any_inside
// CHECK:     pto.tload
// CHECK:   scf.if %is_short
// CHECK:     pto.tfillpad
// CHECK:     pto.tload
// CHECK:     pto.tfillpad
// CHECK:   pto.textract
// CHECK:   pto.textract
// CHECK:   scf.if %[[FIRST]]
// CHECK:     pto.tmov ins(%[[ROW]] :
// CHECK:     pto.tmatmul.bias
// CHECK:   else
// CHECK:     pto.tmatmul.acc
// CHECK:   scf.yield %false
// CHECK: scf.if %[[EMPTY]]
// CHECK:   pto.tfillpad
// CHECK:   pto.textract
// CHECK:   pto.textract
// CHECK:   pto.tmov ins(%[[ROW]] :
// CHECK:   pto.tmatmul.bias
// CHECK: pto.tstore ins(%sum : {{.*}}32x32xf16>){{.*}}normal_relu
func.func @linear(%a: !open, %b: !open, %bias: !floats, %c: !halves) {
  %o = tile.constant 0 : i64
  %step = tile.constant 32 : i64
  %pad = tile.constant 0.0 : f16
  %zero = tile.constant 0.0 : f32
  %zeros = tile.splat %zero : !tile<32x32xf32>
  %depth = tile.dim %a axis 1 : !open
  %p = scf.for %k = %o to %depth step %step iter_args(%sum = %zeros) -> !tile<32x32xf32> : i64 {
    %x = tile.load %a[%o, %k] pad %pad : !open -> !tile<32x32xf16>
    %y = tile.load %b[%k, %o] pad %pad : !open -> !tile<32x32xf16>
    %term = tile.matmul %x, %y, %zeros : !tile<32x32xf16>, !tile<32x32xf16> -> !tile<32x32xf32>
    %next = tile.add %sum, %term : !tile<32x32xf32>
    scf.yield %next : !tile<32x32xf32>
  }
  %row = tile.load %bias[%o, %o] pad %zero : !floats -> !tile<1x32xf32>
  %rows = tile.broadcast %row : !tile<1x32xf32> -> !tile<32x32xf32>
  %biased = tile.add %p, %rows : !tile<32x32xf32>
  %positive = tile.relu %biased : !tile<32x32xf32>
  %narrow = tile.cast %positive : !tile<32x32xf32> -> !tile<32x32xf16>
  tile.store %c[%o, %o], %narrow : !halves, !tile<32x32xf16>
  return
}

// A narrowed product goes from L0C to L1 for the next one.
// CHECK-LABEL: @chained
// CHECK-SAME: #pto.kernel_kind<cube>
// CHECK: pto.tload
// CHECK-COUNT-2: pto.textract
// CHECK: pto.tmatmul ins
// CHECK: pto.tmov ins(%sum : {{.*}}) outs(%product : !pto.tile_buf<mat, 32x32xf16,
// CHECK: pto.textract ins(%product,
// CHECK: pto.textract
// CHECK: pto.tmatmul ins
// CHECK: pto.tstore
func.func @chained(%a: !halves, %c: !floats) {
  %o = tile.constant 0 : i64
  %pad = tile.constant 0.0 : f16
  %zero = tile.constant 0.0 : f32
  %zeros = tile.splat %zero : !tile<32x32xf32>
  %x = tile.load %a[%o, %o] pad %pad : !halves -> !tile<32x32xf16>
  %square = tile.matmul %x, %x, %zeros : !tile<32x32xf16>, !tile<32x32xf16> -> !tile<32x32xf32>
  %y = tile.cast %square : !tile<32x32xf32> -> !tile<32x32xf16>
  %cube = tile.matmul %y, %x, %zeros : !tile<32x32xf16>, !tile<32x32xf16> -> !tile<32x32xf32>
  tile.store %c[%o, %o], %cube : !floats, !tile<32x32xf32>
  return
}
