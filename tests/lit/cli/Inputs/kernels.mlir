!matrix = !tile.tensor<?x?xf32>
!line = !tile.tensor<?xbf16>

// Each block multiplies one row of up to 8 elements.
func.func @scale(%in: !matrix, %out: !matrix, %factor: f32) {
  %zero = tile.constant 0 : i64
  %pad = tile.constant 0.0 : f32
  %row = tile.block_idx
  %x = tile.load %in[%row, %zero] pad %pad : !matrix -> !tile<1x8xf32>
  %factors = tile.splat %factor : !tile<1x8xf32>
  %y = tile.mul %x, %factors : !tile<1x8xf32>
  tile.store %out[%row, %zero], %y : !matrix, !tile<1x8xf32>
  return
}

func.func @negate(%data: !line) {
  %zero = tile.constant 0 : i64
  %pad = tile.constant 0.0 : bf16
  %x = tile.load %data[%zero] pad %pad : !line -> !tile<16xbf16>
  %y = tile.neg %x : !tile<16xbf16>
  tile.store %data[%zero], %y : !line, !tile<16xbf16>
  return
}

func.func @show(%a: i64, %b: ui64, %c: f32, %d: i1) {
  tile.print "{} {} {} {}", %a, %b, %c, %d : i64, ui64, f32, i1
  return
}

func.func @insist(%data: !matrix, %holds: i1) {
  tile.assert %holds, "it does not hold"
  return
}
