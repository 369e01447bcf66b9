// RUN: tilewright-opt %s | tilewright-opt | FileCheck %s

// CHECK: @floats(!tile<1xf32>, !tile<2x3xf16>, !tile<1x2x3x4x5xbf16>)
func.func private @floats(!tile<1xf32>, !tile<2x3xf16>, !tile<1x2x3x4x5xbf16>)

// CHECK: @signed(!tile<8xi8>, !tile<8xi16>, !tile<8xi32>, !tile<8xi64>)
func.func private @signed(!tile<8xi8>, !tile<8xi16>, !tile<8xi32>, !tile<8xi64>)

// CHECK: @unsigned(!tile<8xui8>, !tile<8xui16>, !tile<8xui32>, !tile<8xui64>)
func.func private @unsigned(!tile<8xui8>, !tile<8xui16>, !tile<8xui32>, !tile<8xui64>)

// CHECK: @largest(!tile<1024x1024xi1>)
func.func private @largest(!tile<1024x1024xi1>)

// CHECK: @tensors(!tile.tensor<?xi1>, !tile.tensor<?x8x?x?x?xf16>, !tile.tensor<0x8xf32>)
func.func private @tensors(!tile.tensor<?xi1>, !tile.tensor<?x8x?x?x?xf16>, !tile.tensor<0x8xf32>)

// CHECK: @strides(!tile.tensor<?x?x?xf32, strides = [?, 0, 1]>)
func.func private @strides(!tile.tensor<?x?x?xf32, strides = [?, 0, 1]>)

// CHECK: @unknown_strides(!tile.tensor<?xf32>)
func.func private @unknown_strides(!tile.tensor<?xf32, strides = [?]>)
