func.func @negate(%x: !tile.tensor<?xf32>) {
  %start = tile.constant 0 : i64
  %pad = tile.constant 0.0 : f32
  %t = tile.load %x[%start] pad %pad : !tile.tensor<?xf32> -> !tile<8xf32>
  %negated = tile.neg %t : !tile<8xf32>
  tile.store %x[%start], %negated : !tile.tensor<?xf32>, !tile<8xf32>
  return
}
