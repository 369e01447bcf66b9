module attributes {tile.version = 1 : i64} {
  func.func @integers(%arg0: !tile.tensor<?xi32>, %arg1: !tile.tensor<?x?xi32>) {
    %c0 = tile.constant 0 : i64
    %c0_0 = tile.constant 0 : i32
    %0 = tile.load %arg0[%c0] pad %c0_0 : !tile.tensor<?xi32> -> !tile<16xi32>
    %c16 = tile.constant 16 : i64
    %c0_1 = tile.constant 0 : i32
    %1 = tile.load %arg0[%c16] pad %c0_1 : !tile.tensor<?xi32> -> !tile<16xi32>
    %2 = tile.reshape %0 : !tile<16xi32> -> !tile<4x4xi32>
    %values, %indices = tile.sort %0 axis 0 descending : !tile<16xi32>
    %3 = tile.rem %0, %1 : !tile<16xi32>
    %4 = tile.and %0, %1 : !tile<16xi32>
    %5 = tile.or %0, %1 : !tile<16xi32>
    %6 = tile.xor %0, %1 : !tile<16xi32>
    %c3 = tile.constant 3 : i32
    %7 = tile.splat %c3 : !tile<16xi32>
    %8 = tile.shl %0, %7 : !tile<16xi32>
    %c1 = tile.constant 1 : i32
    %9 = tile.splat %c1 : !tile<16xi32>
    %10 = tile.shr %0, %9 : !tile<16xi32>
    %11 = tile.not %0 : !tile<16xi32>
    %12 = tile.cast %0 : !tile<16xi32> -> !tile<16xf32>
    %13 = tile.bitcast %12 : !tile<16xf32> -> !tile<16xi32>
    %14 = tile.transpose %2 [1, 0] : !tile<4x4xi32> -> !tile<4x4xi32>
    %15 = tile.reshape %14 : !tile<4x4xi32> -> !tile<16xi32>
    %c8 = tile.constant 8 : i64
    %16 = tile.slice %0[%c8] : !tile<16xi32> -> !tile<8xi32>
    %c0_2 = tile.constant 0 : i64
    %17 = tile.slice %1[%c0_2] : !tile<16xi32> -> !tile<8xi32>
    %18 = tile.concat %16, %17 axis 0 : !tile<8xi32>, !tile<8xi32> -> !tile<16xi32>
    %19 = tile.iota axis 0 : !tile<16xi32>
    %c15 = tile.constant 15 : i32
    %20 = tile.splat %c15 : !tile<16xi32>
    %21 = tile.sub %20, %19 : !tile<16xi32>
    %22 = tile.take %0[%21] : !tile<16xi32>, !tile<16xi32> -> !tile<16xi32>
    %c0_3 = tile.constant 0 : i32
    %23 = tile.splat %c0_3 : !tile<16xi32>
    %24 = tile.cmp ge %21, %23 : !tile<16xi32>
    %c16_4 = tile.constant 16 : i32
    %25 = tile.splat %c16_4 : !tile<16xi32>
    %26 = tile.cmp lt %21, %25 : !tile<16xi32>
    %27 = tile.and %24, %26 : !tile<16xi1>
    %c0_5 = tile.constant 0 : i32
    %28 = tile.splat %c0_5 : !tile<16xi32>
    %29 = tile.select %27, %22, %28 : !tile<16xi32>
    %30 = tile.reduce add %2 axis 1 : !tile<4x4xi32> -> !tile<4x1xi32>
    %31 = tile.broadcast %30 : !tile<4x1xi32> -> !tile<4x4xi32>
    %32 = tile.reshape %31 : !tile<4x4xi32> -> !tile<16xi32>
    %33 = tile.arg_reduce max %0 axis 0 : !tile<16xi32> -> !tile<1xi32>
    %34 = tile.item %33 : !tile<1xi32>
    %35 = tile.splat %34 : !tile<16xi32>
    %36 = tile.iota axis 0 : !tile<16xi32>
    %c2 = tile.constant 2 : i32
    %37 = tile.splat %c2 : !tile<16xi32>
    %38 = tile.mul %36, %37 : !tile<16xi32>
    %c0_6 = tile.constant 0 : i32
    %39 = tile.gather %arg0[%38] pad %c0_6 : !tile.tensor<?xi32>, !tile<16xi32> -> !tile<16xi32>
    %c281474976710656 = tile.constant 281474976710656 : i64
    %c0_7 = tile.constant 0 : i64
    %c5 = tile.constant 5 : i64
    %c281474976710656_8 = tile.constant 281474976710656 : i64
    %40 = tile.min %c5, %c281474976710656_8 : i64
    %c0_9 = tile.constant 0 : i64
    %41 = tile.max %40, %c0_9 : i64
    %42 = tile.add %c0_7, %41 : i64
    %43 = tile.clip %arg0 ends[%42] : !tile.tensor<?xi32> -> !tile.tensor<?xi32>
    %c0_10 = tile.constant 0 : i64
    %c-1 = tile.constant -1 : i32
    %44 = tile.load %43[%c0_10] pad %c-1 : !tile.tensor<?xi32> -> !tile<16xi32>
    %c8_11 = tile.constant 8 : i64
    %c4 = tile.constant 4 : i64
    %c4_12 = tile.constant 4 : i64
    %45 = tile.view %arg0[%c8_11] sizes[%c4, %c4_12] : !tile.tensor<?xi32> -> !tile.tensor<?x?xi32>
    %c0_13 = tile.constant 0 : i64
    %c0_14 = tile.constant 0 : i64
    %c0_15 = tile.constant 0 : i32
    %46 = tile.load %45[%c0_13, %c0_14] pad %c0_15 : !tile.tensor<?x?xi32> -> !tile<4x4xi32>
    %47 = tile.reshape %46 : !tile<4x4xi32> -> !tile<16xi32>
    %c0_16 = tile.constant 0 : i64
    %c0_17 = tile.constant 0 : i64
    %48 = tile.reshape %3 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c0_16, %c0_17], %48 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c1_18 = tile.constant 1 : i64
    %c0_19 = tile.constant 0 : i64
    %49 = tile.reshape %4 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c1_18, %c0_19], %49 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c2_20 = tile.constant 2 : i64
    %c0_21 = tile.constant 0 : i64
    %50 = tile.reshape %5 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c2_20, %c0_21], %50 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c3_22 = tile.constant 3 : i64
    %c0_23 = tile.constant 0 : i64
    %51 = tile.reshape %6 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c3_22, %c0_23], %51 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c4_24 = tile.constant 4 : i64
    %c0_25 = tile.constant 0 : i64
    %52 = tile.reshape %8 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c4_24, %c0_25], %52 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c5_26 = tile.constant 5 : i64
    %c0_27 = tile.constant 0 : i64
    %53 = tile.reshape %10 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c5_26, %c0_27], %53 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c6 = tile.constant 6 : i64
    %c0_28 = tile.constant 0 : i64
    %54 = tile.reshape %11 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c6, %c0_28], %54 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c7 = tile.constant 7 : i64
    %c0_29 = tile.constant 0 : i64
    %55 = tile.reshape %13 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c7, %c0_29], %55 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c8_30 = tile.constant 8 : i64
    %c0_31 = tile.constant 0 : i64
    %56 = tile.reshape %15 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c8_30, %c0_31], %56 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c9 = tile.constant 9 : i64
    %c0_32 = tile.constant 0 : i64
    %57 = tile.reshape %18 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c9, %c0_32], %57 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c10 = tile.constant 10 : i64
    %c0_33 = tile.constant 0 : i64
    %58 = tile.reshape %29 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c10, %c0_33], %58 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c11 = tile.constant 11 : i64
    %c0_34 = tile.constant 0 : i64
    %59 = tile.reshape %32 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c11, %c0_34], %59 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c12 = tile.constant 12 : i64
    %c0_35 = tile.constant 0 : i64
    %60 = tile.reshape %35 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c12, %c0_35], %60 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c13 = tile.constant 13 : i64
    %c0_36 = tile.constant 0 : i64
    %61 = tile.reshape %values : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c13, %c0_36], %61 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c14 = tile.constant 14 : i64
    %c0_37 = tile.constant 0 : i64
    %62 = tile.reshape %indices : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c14, %c0_37], %62 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c15_38 = tile.constant 15 : i64
    %c0_39 = tile.constant 0 : i64
    %63 = tile.reshape %39 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c15_38, %c0_39], %63 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c16_40 = tile.constant 16 : i64
    %c0_41 = tile.constant 0 : i64
    %64 = tile.reshape %44 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c16_40, %c0_41], %64 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    %c17 = tile.constant 17 : i64
    %c0_42 = tile.constant 0 : i64
    %65 = tile.reshape %47 : !tile<16xi32> -> !tile<1x16xi32>
    tile.store %arg1[%c17, %c0_42], %65 : !tile.tensor<?x?xi32>, !tile<1x16xi32>
    return
  }
}
