// A tile at a remainder of two sizes cannot start before its tensor, so no lane moves by itself.
// RUN: tilewright-opt %s --tile-to-pto | FileCheck %s --implicit-check-not=pto.tgetval

!matrix = !tile.tensor<?x?xf32>

// CHECK-LABEL: func.func @corners
// CHECK:         pto.tload
// CHECK:         pto.tstore
func.func @corners(%x: !matrix, %y: !matrix) {
  %c0 = tile.constant 0 : i64
  %c64 = tile.constant 64 : i64
  %zero = tile.constant 0.0 : f32
  %block = tile.block_idx
  %columns = tile.dim %x axis 1 : !matrix
  %across = tile.div %columns, %c64 : i64
  %place = tile.rem %block, %across : i64
  %column = tile.mul %place, %c64 : i64
  %part = tile.load %x[%c0, %column] pad %zero : !matrix -> !tile<8x64xf32>
  tile.store %y[%c0, %column], %part : !matrix, !tile<8x64xf32>
  return
}
