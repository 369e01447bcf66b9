// The blocks from `quick` on never end.
func.func @endless(%x: !tile.tensor<?xf32>, %quick: i64) {
  %block = tile.block_idx
  %goes_on = tile.cmp ge %block, %quick : i64
  scf.while : () -> () {
    scf.condition(%goes_on)
  } do {
    %one = tile.constant 1.0 : f32
    tile.store_scalar %x[%block], %one : !tile.tensor<?xf32>, f32
    scf.yield
  }
  return
}
