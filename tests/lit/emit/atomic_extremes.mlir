// The library has no atomic max or min, so the mode is set around a plain store.
//
// RUN: tilewright compile %s --emit pto-cpp | FileCheck %s
// RUN: %exits 1 tilewright compile %s --emit pto | FileCheck %s --check-prefix PTO

// CHECK: set_atomic_s16();
// CHECK-NEXT: set_atomic_min();
// CHECK-NEXT: TSTORE(
// CHECK-NEXT: set_atomic_none();

func.func @least(%t: !tile.tensor<16xi16>, %s: i16) {
  %zero = tile.constant 0 : i64
  %x = tile.splat %s : !tile<16xi16>
  // PTO: :[[@LINE+1]]:{{.*}}ptoas has no max or min; for a card, emit pto-cpp
  tile.atomic min %t[%zero], %x : !tile.tensor<16xi16>, !tile<16xi16>
  return
}
