module attributes {tile.version = 1 : i64} {
  func.func @floats(%arg0: !tile.tensor<?xf32>, %arg1: !tile.tensor<?x?xf32>) {
    %c0 = tile.constant 0 : i64
    %cst = tile.constant 0.000000e+00 : f32
    %0 = tile.load %arg0[%c0] pad %cst : !tile.tensor<?xf32> -> !tile<16xf32>
    %c16 = tile.constant 16 : i64
    %cst_0 = tile.constant 2.000000e+00 : f32
    %1 = tile.prefetch %arg0[%c16] pad %cst_0 : !tile.tensor<?xf32> -> !tile<16xf32>
    %2 = tile.add %0, %1 : !tile<16xf32>
    %3 = tile.sub %0, %1 : !tile<16xf32>
    %4 = tile.mul %0, %1 : !tile<16xf32>
    %5 = tile.div %0, %1 : !tile<16xf32>
    %6 = tile.max %0, %1 : !tile<16xf32>
    %7 = tile.min %0, %1 : !tile<16xf32>
    %8 = tile.neg %0 : !tile<16xf32>
    %9 = tile.abs %0 : !tile<16xf32>
    %10 = tile.relu %0 : !tile<16xf32>
    %11 = tile.floor %0 : !tile<16xf32>
    %12 = tile.ceil %0 : !tile<16xf32>
    %13 = tile.exp %0 : !tile<16xf32>
    %14 = tile.abs %0 : !tile<16xf32>
    %15 = tile.log %14 : !tile<16xf32>
    %16 = tile.abs %0 : !tile<16xf32>
    %17 = tile.sqrt %16 : !tile<16xf32>
    %18 = tile.abs %0 : !tile<16xf32>
    %19 = tile.rsqrt %18 : !tile<16xf32>
    %20 = tile.tanh %0 : !tile<16xf32>
    %21 = tile.erf %0 : !tile<16xf32>
    %22 = tile.sin %0 : !tile<16xf32>
    %23 = tile.cos %0 : !tile<16xf32>
    %24 = tile.cmp lt %0, %1 : !tile<16xf32>
    %cst_1 = tile.constant 2.000000e+00 : f32
    %25 = tile.splat %cst_1 : !tile<16xf32>
    %26 = tile.mul %1, %25 : !tile<16xf32>
    %27 = tile.select %24, %0, %26 : !tile<16xf32>
    %cst_2 = tile.constant 8.000000e+00 : f32
    %28 = tile.splat %cst_2 : !tile<16xf32>
    %29 = tile.mul %0, %28 : !tile<16xf32>
    %30 = tile.cast %29 down : !tile<16xf32> -> !tile<16xi32>
    %31 = tile.cast %30 : !tile<16xi32> -> !tile<16xf32>
    %c0_3 = tile.constant 0 : i64
    %c0_4 = tile.constant 0 : i64
    %32 = tile.reshape %2 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c0_3, %c0_4], %32 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c1 = tile.constant 1 : i64
    %c0_5 = tile.constant 0 : i64
    %33 = tile.reshape %3 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c1, %c0_5], %33 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c2 = tile.constant 2 : i64
    %c0_6 = tile.constant 0 : i64
    %34 = tile.reshape %4 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c2, %c0_6], %34 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c3 = tile.constant 3 : i64
    %c0_7 = tile.constant 0 : i64
    %35 = tile.reshape %5 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c3, %c0_7], %35 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c4 = tile.constant 4 : i64
    %c0_8 = tile.constant 0 : i64
    %36 = tile.reshape %6 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c4, %c0_8], %36 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c5 = tile.constant 5 : i64
    %c0_9 = tile.constant 0 : i64
    %37 = tile.reshape %7 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c5, %c0_9], %37 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c6 = tile.constant 6 : i64
    %c0_10 = tile.constant 0 : i64
    %38 = tile.reshape %8 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c6, %c0_10], %38 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c7 = tile.constant 7 : i64
    %c0_11 = tile.constant 0 : i64
    %39 = tile.reshape %9 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c7, %c0_11], %39 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c8 = tile.constant 8 : i64
    %c0_12 = tile.constant 0 : i64
    %40 = tile.reshape %10 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c8, %c0_12], %40 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c9 = tile.constant 9 : i64
    %c0_13 = tile.constant 0 : i64
    %41 = tile.reshape %11 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c9, %c0_13], %41 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c10 = tile.constant 10 : i64
    %c0_14 = tile.constant 0 : i64
    %42 = tile.reshape %12 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c10, %c0_14], %42 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c11 = tile.constant 11 : i64
    %c0_15 = tile.constant 0 : i64
    %43 = tile.reshape %13 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c11, %c0_15], %43 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c12 = tile.constant 12 : i64
    %c0_16 = tile.constant 0 : i64
    %44 = tile.reshape %15 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c12, %c0_16], %44 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c13 = tile.constant 13 : i64
    %c0_17 = tile.constant 0 : i64
    %45 = tile.reshape %17 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c13, %c0_17], %45 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c14 = tile.constant 14 : i64
    %c0_18 = tile.constant 0 : i64
    %46 = tile.reshape %19 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c14, %c0_18], %46 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c15 = tile.constant 15 : i64
    %c0_19 = tile.constant 0 : i64
    %47 = tile.reshape %20 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c15, %c0_19], %47 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c16_20 = tile.constant 16 : i64
    %c0_21 = tile.constant 0 : i64
    %48 = tile.reshape %21 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c16_20, %c0_21], %48 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c17 = tile.constant 17 : i64
    %c0_22 = tile.constant 0 : i64
    %49 = tile.reshape %22 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c17, %c0_22], %49 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c18 = tile.constant 18 : i64
    %c0_23 = tile.constant 0 : i64
    %50 = tile.reshape %23 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c18, %c0_23], %50 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c19 = tile.constant 19 : i64
    %c0_24 = tile.constant 0 : i64
    %51 = tile.reshape %27 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c19, %c0_24], %51 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    %c20 = tile.constant 20 : i64
    %c0_25 = tile.constant 0 : i64
    %52 = tile.reshape %31 : !tile<16xf32> -> !tile<1x16xf32>
    tile.store %arg1[%c20, %c0_25], %52 : !tile.tensor<?x?xf32>, !tile<1x16xf32>
    return
  }
}
