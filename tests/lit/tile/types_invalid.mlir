// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expected a tile of rank 1 to 5, got rank 0}}
func.func private @k(!tile<f32>)

// -----

// expected-error @+1 {{expected a tensor of rank 1 to 5, got rank 6}}
func.func private @k(!tile.tensor<?x?x?x?x?x?xf32>)

// -----

// expected-error @+1 {{a tile cannot hold 'f80'; use f64, f32, f16, bf16, f8E4M3FN, f8E5M2, f8E8M0FNU, i8 to i64, ui8 to ui64, or i1}}
func.func private @k(!tile<8xf80>)

// -----

// expected-error @+1 {{a tensor cannot hold 'si32'}}
func.func private @k(!tile.tensor<?xsi32>)

// -----

// expected-error @+1 {{a tile cannot hold 'index'}}
func.func private @k(!tile<8xindex>)

// -----

// expected-error @+1 {{a tile cannot hold '!tile<8xf32>'}}
func.func private @k(!tile<8x!tile<8xf32>>)

// -----

// expected-error @+1 {{expected every extent of a tile to be at least 1, got 4x0}}
func.func private @k(!tile<4x0xf32>)

// -----

// expected-error @+1 {{a 1024x1025 tile is over the limit of 1048576 elements; loop over smaller tiles}}
func.func private @k(!tile<1024x1025xf32>)

// -----

// expected-error @+1 {{tile is over the limit}}
func.func private @k(!tile<4x4611686018427387904xf32>)

// -----

// expected-error @+1 {{expected static shape}}
func.func private @k(!tile<?xf32>)

// -----

// expected-error @+1 {{expected 2 strides, one for each axis, got 1}}
func.func private @k(!tile.tensor<?x?xf32, strides = [1]>)

// -----

// expected-error @+1 {{expected 'strides'}}
func.func private @k(!tile.tensor<?xf32, [1]>)

// -----

// expected-error @+1 {{expected '>'}}
func.func private @k(!tile<8xf32, strides = [1]>)
