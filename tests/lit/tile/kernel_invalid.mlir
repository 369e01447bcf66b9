// RUN: tilewright-opt %s --split-input-file --verify-diagnostics --tile-verify-kernels

// expected-error @+1 {{this release reads tile IR of version 1, got 2 : i64; upgrade Tilewright}}
module attributes {tile.version = 2} {}

// -----

// expected-error @+1 {{expected a kernel (func.func), got tile.block_idx}}
tile.block_idx

// -----

// expected-error @+1 {{kernel 'a/b': expected a name of letters, digits and underscores that starts with no digit}}
func.func @"a/b"() {
  return
}

// -----

// expected-error @+1 {{kernel '2d': expected a name}}
func.func @"2d"() {
  return
}

// -----

// expected-error @+1 {{kernel 'k': expected a body of one block}}
func.func private @k()

// -----

// expected-error @+1 {{kernel 'k': a kernel returns nothing; store its results in a tensor}}
func.func @k(%x: f32) -> f32 {
  return %x : f32
}

// -----

// expected-error @+1 {{kernel 'k': expected parameter 1 to be a tensor or a scalar, got '!tile<8xf32>'}}
func.func @k(%x: f32, %y: !tile<8xf32>) {
  return
}

// -----

func.func @k() {
  // expected-error @+1 {{func.call is not part of the tile language; use the tile dialect, scf.for, scf.while and scf.if}}
  call @k() : () -> ()
  return
}

// -----

func.func @k(%t: !tile.tensor<?xf32>, %n: i64) {
  // expected-error @+1 {{a loop or branch can carry scalars and tiles, but not a tensor}}
  scf.for %i = %n to %n step %n iter_args(%u = %t) -> !tile.tensor<?xf32> : i64 {
    scf.yield %u : !tile.tensor<?xf32>
  }
  return
}

// -----

func.func @k(%n: i32) {
  // expected-error @+1 {{loop: expected signed i64 bounds}}
  scf.for %i = %n to %n step %n : i32 {}
  return
}

// -----

func.func @k(%n: i64) {
  // expected-error @+1 {{loop: expected signed i64 bounds}}
  scf.for unsigned %i = %n to %n step %n : i64 {}
  return
}

// -----

func.func @k() {
  %c0 = tile.constant 0 : i64
  %c8 = tile.constant 8 : i64
  // expected-error @+1 {{loop: expected a positive step, got 0}}
  scf.for %i = %c0 to %c8 step %c0 : i64 {}
  return
}

// -----

func.func @k(%n: i64) {
  // expected-error @+1 {{loop: expected 1 to 8 buffers, got 9 : i64}}
  scf.for %i = %n to %n step %n : i64 {} {tile.buffers = 9}
  return
}

// -----

func.func @k(%n: i64) {
  // expected-error @+1 {{loop: expected 1 to 8 buffers, got "two"}}
  scf.for %i = %n to %n step %n : i64 {} {tile.buffers = "two"}
  return
}

// -----

func.func @k() {
  // expected-error @+1 {{"tile.buffers" is not an attribute of tile.barrier}}
  tile.barrier {tile.buffers = 2}
  return
}

// -----

func.func @k(%n: i64, %goes_on: i1) {
  // expected-error @+1 {{while: expected scf.condition to pass on the arguments of its block, in order}}
  scf.while (%i = %n) : (i64) -> i64 {
    scf.condition(%goes_on) %n : i64
  } do {
  ^body(%j: i64):
    scf.yield %j : i64
  }
  return
}

// -----

func.func @k(%c: i1, %n: i64) {
  %x = local.allocate %n : !local.buffer<f32>
  // expected-error @+1 {{a loop or branch cannot carry a local buffer}}
  scf.if %c -> !local.buffer<f32> {
    scf.yield %x : !local.buffer<f32>
  } else {
    scf.yield %x : !local.buffer<f32>
  }
  return
}
