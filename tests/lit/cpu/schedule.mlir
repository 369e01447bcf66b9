// RUN: tilewright-opt --cpu-print-schedule %s -o /dev/null | FileCheck %s --match-full-lines

!in = !tile.tensor<?x?xf32>
!row = !tile<1x256xf32>
!one = !tile<1x1xf32>

// The exponentials are used again after a reduction, so the nest that sums them keeps them.
// CHECK-LABEL: softmax
// CHECK-NEXT: load %0
// CHECK-NEXT: nest 1x256: reduce %0
// CHECK-NEXT: nest 1x256: keep %4 reduce %4
// CHECK-NEXT: nest 1x256: store %7
// CHECK-EMPTY:
func.func @softmax(%in: !in, %out: !in, %i: i64, %pad: f32) {
  %0 = tile.load %in[%i, %i] pad %pad : !in -> !row
  %1 = tile.reduce max %0 axis 1 : !row -> !one
  %2 = tile.broadcast %1 : !one -> !row
  %3 = tile.sub %0, %2 : !row
  %4 = tile.exp %3 : !row
  %5 = tile.reduce add %4 axis 1 : !row -> !one
  %6 = tile.broadcast %5 : !one -> !row
  %7 = tile.div %4, %6 : !row
  tile.store %out[%i, %i], %7 : !in, !row
  return
}

// Sinks of one shape share a nest and its work, and cheap work is done again rather than kept.
// CHECK-LABEL: side_by_side
// CHECK-NEXT: load %0, copied if it overlaps %arg1
// CHECK-NEXT: nest 1x256: reduce %2 reduce %1 store %2
// CHECK-NEXT: nest 1x256: store %8
// CHECK-EMPTY:
func.func @side_by_side(%in: !in, %out: !in, %i: i64, %pad: f32) {
  %0 = tile.load %in[%i, %i] pad %pad : !in -> !row
  %1 = tile.mul %0, %0 : !row
  %2 = tile.tanh %1 : !row
  %3 = tile.reduce add %2 axis 1 : !row -> !one
  %4 = tile.reduce max %1 axis 1 : !row -> !one
  tile.store %out[%i, %i], %2 : !in, !row
  %5 = tile.broadcast %3 : !one -> !row
  %6 = tile.broadcast %4 : !one -> !row
  %7 = tile.add %5, %6 : !row
  %8 = tile.add %7, %1 : !row
  tile.store %out[%i, %i], %8 : !in, !row
  return
}

// CHECK-LABEL: in_place
// CHECK-NEXT: load %0
// CHECK-NEXT: nest 1x256: store %1
// CHECK-NEXT: load %2, copied if it overlaps %arg0
// CHECK-NEXT: nest 1x256: store %2
// CHECK-EMPTY:
func.func @in_place(%x: !in, %i: i64, %j: i64, %pad: f32) {
  %0 = tile.load %x[%i, %i] pad %pad : !in -> !row
  %1 = tile.neg %0 : !row
  tile.store %x[%i, %i], %1 : !in, !row
  %2 = tile.load %x[%i, %i] pad %pad : !in -> !row
  tile.store %x[%i, %j], %2 : !in, !row
  return
}

// Work that a loop or a broadcast would repeat is done once, in front of its first reader.
// CHECK-LABEL: repeated
// CHECK-NEXT: load %0
// CHECK-NEXT: nest 1x256: keep %1
// CHECK-NEXT: for
// CHECK-NEXT:   load %2
// CHECK-NEXT:   nest 1x1: keep %3
// CHECK-NEXT:   nest 1x256: store %5
// CHECK-EMPTY:
func.func @repeated(%in: !in, %out: !in, %i: i64, %pad: f32) {
  %0 = tile.load %in[%i, %i] pad %pad : !in -> !row
  %1 = tile.log %0 : !row
  scf.for %k = %i to %i step %i : i64 {
    %2 = tile.load %in[%k, %i] pad %pad : !in -> !one
    %3 = tile.neg %2 : !one
    %4 = tile.broadcast %3 : !one -> !row
    %5 = tile.mul %1, %4 : !row
    tile.store %out[%k, %i], %5 : !in, !row
  }
  return
}
