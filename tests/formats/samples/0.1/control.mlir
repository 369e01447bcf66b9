module attributes {tile.version = 1 : i64} {
  func.func @control(%arg0: !tile.tensor<?xi32>, %arg1: i64) {
    %c0 = tile.constant 0 : i64
    %0 = tile.cmp gt %arg1, %c0 : i64
    tile.assert %0, "expected a positive n"
    %c1 = tile.constant 1 : i32
    %1 = tile.splat %c1 : !tile<2xi32>
    %c0_0 = tile.constant 0 : i64
    tile.atomic add %arg0[%c0_0], %1 : !tile.tensor<?xi32>, !tile<2xi32>
    tile.barrier
    %2 = tile.block_idx
    %3 = tile.block_num
    %c1_1 = tile.constant 1 : i64
    %4 = tile.sub %3, %c1_1 : i64
    %5 = tile.cmp eq %2, %4 : i64
    scf.if %5 {
      %c0_2 = tile.constant 0 : i64
      %6:2 = scf.while (%arg2 = %arg1, %arg3 = %c0_2) : (i64, i64) -> (i64, i64) {
        %c1_5 = tile.constant 1 : i64
        %17 = tile.cmp gt %arg2, %c1_5 : i64
        scf.condition(%17) %arg2, %arg3 : i64, i64
      } do {
      ^bb0(%arg2: i64, %arg3: i64):
        %c2_5 = tile.constant 2 : i64
        %17 = tile.div %arg2, %c2_5 : i64
        %c1_6 = tile.constant 1 : i64
        %18 = tile.add %arg3, %c1_6 : i64
        scf.yield %17, %18 : i64, i64
      }
      %c0_3 = tile.constant 0 : i64
      %c0_4 = tile.constant 0 : i32
      %7 = tile.load_scalar %arg0[%c0_3] pad %c0_4 : !tile.tensor<?xi32> -> i32
      %8 = tile.cast %7 : i32 -> i64
      %9 = tile.add %6#1, %8 : i64
      %c2 = tile.constant 2 : i64
      %10 = tile.cast %9 : i64 -> i32
      tile.store_scalar %arg0[%c2], %10 : !tile.tensor<?xi32>, i32
      %11 = tile.iota axis 0 : !tile<2xi32>
      %c4 = tile.constant 4 : i32
      %12 = tile.splat %c4 : !tile<2xi32>
      %13 = tile.sub %12, %11 : !tile<2xi32>
      %14 = tile.iota axis 0 : !tile<2xi32>
      %c7 = tile.constant 7 : i32
      %15 = tile.splat %c7 : !tile<2xi32>
      %16 = tile.add %14, %15 : !tile<2xi32>
      tile.scatter %arg0[%13], %16 : !tile.tensor<?xi32>, [!tile<2xi32>], !tile<2xi32>
      tile.print "{} halvings", %6#1 : i64
    }
    return
  }
}
