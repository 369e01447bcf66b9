// Every instruction of the output is listed.
// RUN: tilewright-opt %s --tile-to-pto --mlir-use-nameloc-as-prefix \
// RUN:   | FileCheck %s --implicit-check-not="pto.t{{[a-z]+}} ins" --implicit-check-not=scf.if

!fixed = !tile.tensor<8x1024xf32, strides = [1024, 1]>
!open = !tile.tensor<?x?xf32>

// CHECK: module attributes {pto.target_arch = "a2"}
// CHECK-LABEL: @fixed_shapes(%arg0: !pto.ptr<f32>, %arg1: !pto.ptr<f32>)
// CHECK-SAME: attributes {pto.entry, pto.kernel_kind = #pto.kernel_kind<vector>}
// CHECK-NOT: arith.constant {{.*}} : f32
// CHECK: scf.for %i = %block_idx to %c8 step %block_num
// CHECK:   pto.partition_view %arg0_view, offsets = [%i, %c0], sizes = [%c1, %c1024]
// CHECK:   pto.tload ins(%arg0_window : {{.*}}) outs(%arg0_tile : !pto.tile_buf<vec, 1x1024xf32>)
// CHECK:   pto.trowmax ins(%arg0_tile : {{.*}}) outs(%rowmax : !pto.tile_buf<vec, 8x1xf32, valid=1x1, blayout=col_major>)
// CHECK:   pto.trowexpandsub ins(%arg0_tile, %rowmax : {{.*}}) outs(%sub :
// CHECK:   pto.texp ins(%sub : {{.*}}) outs(%exp :
// CHECK:   pto.trowsum ins(%exp : {{.*}}) outs(%rowsum :
// CHECK:   pto.trowexpanddiv ins(%exp, %rowsum : {{.*}}) outs(%div :
// CHECK:   pto.tstore ins(%div : {{.*}}) outs(%arg1_window :
// CHECK: } {tile.buffers = 2 : i64}
func.func @fixed_shapes(%in: !fixed, %out: !fixed) {
  %c0 = tile.constant 0 : i64
  %pad = tile.constant 0xFF800000 : f32
  %b = tile.block_idx
  %n = tile.block_num
  %rows = tile.dim %in axis 0 : !fixed
  scf.for %row = %b to %rows step %n : i64 {
    %x = tile.load %in[%row, %c0] pad %pad : !fixed -> !tile<1x1024xf32>
    %m = tile.reduce max %x axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %mb = tile.broadcast %m : !tile<1x1xf32> -> !tile<1x1024xf32>
    %d = tile.sub %x, %mb : !tile<1x1024xf32>
    %e = tile.exp %d : !tile<1x1024xf32>
    %s = tile.reduce add %e axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %sb = tile.broadcast %s : !tile<1x1xf32> -> !tile<1x1024xf32>
    %y = tile.div %e, %sb : !tile<1x1024xf32>
    tile.store %out[%row, %c0], %y : !fixed, !tile<1x1024xf32>
  } {tile.buffers = 2}
  return
}

// The row is known to be inside `in`, whose size ends the loop, but not inside `out`.
// CHECK-LABEL: @run_time_shapes(%arg0: !pto.ptr<f32>, %arg0_size0: index, %arg0_size1: index, %arg0_stride0: index, %arg1: !pto.ptr<f32>,
// CHECK: scf.for %i = %block_idx to %arg0_size0 step %block_num
// CHECK:   %arg0_tile = pto.alloc_tile valid_col = %cols
// CHECK:   scf.if %any_inside
// CHECK:     pto.tload ins({{.*}}, valid=1x?>)
// CHECK:     scf.if %is_short
// CHECK:       pto.tfillpad ins({{.*}}) outs(%padded : !pto.tile_buf<vec, 1x1024xf32, pad=3>)
// CHECK:   } else {
// CHECK:     pto.texpands ins(%cst : f32) outs(%arg0_tile
// CHECK:   pto.trowmax ins(%arg0_tile : {{.*}}) outs(%rowmax : !pto.tile_buf<vec, 8x1xf32, valid=1x1, blayout=col_major>)
// CHECK:   pto.trowexpandsub ins(%arg0_tile, %rowmax : {{.*}}) outs(%sub :
// CHECK:   pto.texp ins(%sub : {{.*}}) outs(%exp :
// CHECK:   pto.trowsum ins(%exp : !pto.tile_buf<vec, 1x1024xf32, valid=1x?>) outs(%rowsum :
// CHECK:   pto.trowexpanddiv ins(%exp_0, %rowsum : {{.*}}) outs(%div :
// CHECK:   arith.cmpi slt, %i, %arg1_size0
// CHECK:   scf.if
// CHECK:     pto.tstore ins(%{{.*}} : !pto.tile_buf<vec, 1x1024xf32, valid=1x?>)
func.func @run_time_shapes(%in: !open, %out: !open) {
  %c0 = tile.constant 0 : i64
  %pad = tile.constant 0xFF800000 : f32
  %b = tile.block_idx
  %n = tile.block_num
  %rows = tile.dim %in axis 0 : !open
  scf.for %row = %b to %rows step %n : i64 {
    %x = tile.load %in[%row, %c0] pad %pad : !open -> !tile<1x1024xf32>
    %m = tile.reduce max %x axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %mb = tile.broadcast %m : !tile<1x1xf32> -> !tile<1x1024xf32>
    %d = tile.sub %x, %mb : !tile<1x1024xf32>
    %e = tile.exp %d : !tile<1x1024xf32>
    %s = tile.reduce add %e axis 1 : !tile<1x1024xf32> -> !tile<1x1xf32>
    %sb = tile.broadcast %s : !tile<1x1xf32> -> !tile<1x1024xf32>
    %y = tile.div %e, %sb : !tile<1x1024xf32>
    tile.store %out[%row, %c0], %y : !open, !tile<1x1024xf32>
  } {tile.buffers = 2}
  return
}

// CHECK-LABEL: @prefetch_stays_in_place
// CHECK: pto.partition_view %arg0_view, offsets = [%c0, %c0]
// CHECK: pto.tload ins
// CHECK: pto.partition_view %arg0_view, offsets = [%c1, %c0]
// CHECK: pto.tload ins
// CHECK: pto.texp ins
// CHECK-COUNT-2: pto.tstore ins
func.func @prefetch_stays_in_place(%in: !fixed, %out: !fixed, %pad: f32) {
  %c0 = tile.constant 0 : i64
  %c1 = tile.constant 1 : i64
  %first = tile.load %in[%c0, %c0] pad %pad : !fixed -> !tile<1x1024xf32>
  %second = tile.prefetch %in[%c1, %c0] pad %pad : !fixed -> !tile<1x1024xf32>
  %e = tile.exp %first : !tile<1x1024xf32>
  tile.store %out[%c0, %c0], %e : !fixed, !tile<1x1024xf32>
  tile.store %out[%c1, %c0], %second : !fixed, !tile<1x1024xf32>
  return
}
