// RUN: tilewright-opt %s --tile-simplify | FileCheck %s

!vector = !tile.tensor<?xf32>

// CHECK-LABEL: @merges_repeats
// CHECK:      %[[X:.*]] = tile.load
// CHECK-NEXT: %[[E:.*]] = tile.exp %[[X]]
// CHECK-NEXT: tile.add %[[E]], %[[E]]
func.func @merges_repeats(%t: !vector, %i: i64, %pad: f32) {
  %x = tile.load %t[%i] pad %pad : !vector -> !tile<8xf32>
  %y = tile.load %t[%i] pad %pad : !vector -> !tile<8xf32>
  %a = tile.exp %x : !tile<8xf32>
  %b = tile.exp %y : !tile<8xf32>
  %sum = tile.add %a, %b : !tile<8xf32>
  tile.store %t[%i], %sum : !vector, !tile<8xf32>
  return
}

// The two tensors may overlap.
// CHECK-LABEL: @reloads_after_a_write
// CHECK:      tile.load
// CHECK-NEXT: tile.store
// CHECK-NEXT: tile.load
// CHECK-NEXT: tile.barrier
// CHECK-NEXT: tile.load
func.func @reloads_after_a_write(%t: !vector, %u: !vector, %i: i64, %pad: f32) {
  %x = tile.load %t[%i] pad %pad : !vector -> !tile<8xf32>
  tile.store %u[%i], %x : !vector, !tile<8xf32>
  %y = tile.load %t[%i] pad %pad : !vector -> !tile<8xf32>
  tile.barrier
  %z = tile.load %t[%i] pad %pad : !vector -> !tile<8xf32>
  tile.print "{} {}", %y, %z : !tile<8xf32>, !tile<8xf32>
  return
}

// CHECK-LABEL: @drops_unused_chains
// CHECK-NEXT: return
func.func @drops_unused_chains(%t: !vector, %n: i64, %pad: f32) {
  %c0 = tile.constant 0 : i64
  %c1 = tile.constant 1 : i64
  %x = tile.load %t[%c0] pad %pad : !vector -> !tile<8xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> !tile<8xf32> : i64 {
    %e = tile.exp %y : !tile<8xf32>
    scf.yield %e : !tile<8xf32>
  }
  %sine = tile.sin %last : !tile<8xf32>
  return
}

// CHECK-LABEL: @keeps_effects
// CHECK-NEXT: tile.prefetch
// CHECK-NEXT: tile.assert
// CHECK-NEXT: tile.print
// CHECK-NEXT: tile.print
func.func @keeps_effects(%t: !vector, %i: i64, %pad: f32, %ok: i1) {
  %unused = tile.prefetch %t[%i] pad %pad : !vector -> !tile<8xf32>
  tile.assert %ok, "not ok"
  tile.print "twice"
  tile.print "twice"
  return
}
