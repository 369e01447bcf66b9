// RUN: tilewright compile %s --emit pto --soc Ascend910B1 | FileCheck %s
// RUN: tilewright compile %s --emit pto --soc Ascend910B1 --insert-sync \
// RUN:   | FileCheck %s --check-prefix=ASKED

// The second buffer starts where the first ends, and each is checked.
// CHECK:      %buffer0 = pto.alloc_tile addr = %c0_i64 valid_col = %[[N:.*]] {pto.limit = 196608 : i64, pto.open_ended} :
// CHECK-NEXT: arith.cmpi ugt, %[[N]], %c49152
// CHECK:      pto.trap
// CHECK:      %[[ADDRESS:.*]] = arith.index_cast %bytes
// CHECK-NEXT: %buffer1 = pto.alloc_tile addr = %[[ADDRESS]]
// CHECK:      pto.trap

// One test of the count serves all, and only the vector pipe gets a barrier.
// CHECK:      scf.if
// CHECK-NOT:  {{scf.if|_flag|barrier}}
// CHECK:      pto.texp
// CHECK-NEXT: pto.barrier <PIPE_V>
// CHECK-NEXT: pto.tadd
// CHECK-NOT:  {{scf.if|_flag|barrier}}
// CHECK:      pto.tstore

// ASKED: pto.tload
// ASKED: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
// ASKED: pto.texp
// ASKED: pto.wait_flag[<PIPE_V>, <PIPE_MTE3>
// ASKED: pto.tstore
func.func @twice_exp(%data: !tile.tensor<?xf32>, %n: i64) {
  %c0 = tile.constant 0 : i64
  %x = local.allocate %n : !local.buffer<f32>
  %y = local.allocate %n : !local.buffer<f32>
  local.load %data[%c0], %x count %n : !tile.tensor<?xf32>, !local.buffer<f32>
  local.map exp %y, %x count %n : !local.buffer<f32>, !local.buffer<f32>
  local.map add %y, %y, %y count %n : !local.buffer<f32>, !local.buffer<f32>, !local.buffer<f32>
  local.store %data[%c0], %y count %n : !tile.tensor<?xf32>, !local.buffer<f32>
  return
}
