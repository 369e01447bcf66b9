// operand #0 does not dominate this use
func.func @k(%n: i64) {
  %b = local.allocate %n : !local.buffer<f32>
  %t = tile.view %t[%n] sizes [%n] : !tile.tensor<?xf32> -> !tile.tensor<?xf32>
  local.load %t[%n], %b count %n : !tile.tensor<?xf32>, !local.buffer<f32>
  return
}
