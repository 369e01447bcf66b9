// a loop or branch can carry scalars and tiles, but not a tensor
func.func @k(%x: !tile.tensor<?xf32>, %n: i64) {
  %b = local.allocate %n : !local.buffer<f32>
  %c = tile.constant true
  %t = scf.if %c -> !tile.tensor<?xf32> {
    scf.yield %x : !tile.tensor<?xf32>
  } else {
    scf.yield %x : !tile.tensor<?xf32>
  }
  local.load %t[%n], %b count %n : !tile.tensor<?xf32>, !local.buffer<f32>
  return
}
