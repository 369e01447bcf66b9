// The operations of the tile dialect. docs/tile-ir.md is generated from this file.
//
// Every operation is defined for every input: none has undefined behaviour, which is what lets a
// back end promise that a kernel stays inside its tensors. That is why integer arithmetic here is
// not `arith`'s. Control flow is `scf.for`, `scf.while` and `scf.if`, inside a `func.func`.
#ifndef TILE_OPS_TD
#define TILE_OPS_TD

include "ir/tile/types.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Tile_Op<string mnemonic, string text, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits> {
  let summary = text;
}

//===--- Elementwise operations, on scalars and tiles alike ---===//

// Lane i of the result depends on lane i of each operand and nothing else.
def Lanewise : NativeOpTrait<"Lanewise"> { let cppNamespace = "::tw::tile"; }

// The element types that an operation takes: a `Domain` of types.h.
class Takes<string domain> : ParamNativeOpTrait<"Takes", "::tw::tile::Domain::" # domain> {
  let cppNamespace = "::tw::tile";
}

class Tile_UnaryOp<string mnemonic, string domain, string text>
    : Tile_Op<mnemonic, text, [Pure, Lanewise, SameOperandsAndResultType, Takes<domain>]> {
  let arguments = (ins Tile_ValueType:$source);
  let results = (outs Tile_ValueType:$result);
  let assemblyFormat = "$source attr-dict `:` type($result)";
}

class Tile_BinaryOp<string mnemonic, string domain, string text>
    : Tile_Op<mnemonic, text, [Pure, Lanewise, SameOperandsAndResultType, Takes<domain>]> {
  let arguments = (ins Tile_ValueType:$lhs, Tile_ValueType:$rhs);
  let results = (outs Tile_ValueType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def Tile_AddOp : Tile_BinaryOp<"add", "Numbers", "Sum. Integers wrap.">;
def Tile_SubOp : Tile_BinaryOp<"sub", "Numbers", "Difference. Integers wrap.">;
def Tile_MulOp : Tile_BinaryOp<"mul", "Numbers", "Product. Integers wrap.">;
def Tile_DivOp : Tile_BinaryOp<"div", "Numbers",
                               "Quotient. Integers truncate and wrap, and give 0 for a divisor of 0.">;
def Tile_RemOp : Tile_BinaryOp<"rem", "Integers",
                               "Remainder, with the sign of lhs; 0 for a divisor of 0.">;
def Tile_MaxOp : Tile_BinaryOp<"max", "Numbers", "The larger; NaN if either is NaN.">;
def Tile_MinOp : Tile_BinaryOp<"min", "Numbers", "The smaller; NaN if either is NaN.">;
def Tile_AndOp : Tile_BinaryOp<"and", "Bits", "Bitwise and.">;
def Tile_OrOp : Tile_BinaryOp<"or", "Bits", "Bitwise or.">;
def Tile_XorOp : Tile_BinaryOp<"xor", "Bits", "Bitwise exclusive or.">;
def Tile_ShlOp : Tile_BinaryOp<"shl", "Integers",
                               "Left shift. A count outside the width shifts every bit out.">;
def Tile_ShrOp : Tile_BinaryOp<"shr", "Integers",
                               "Right shift, arithmetic if signed. Counts as for `shl`.">;

def Tile_NegOp : Tile_UnaryOp<"neg", "Numbers", "Negation. Integers wrap.">;
def Tile_AbsOp : Tile_UnaryOp<"abs", "Numbers", "Magnitude. Integers wrap.">;
def Tile_ReluOp : Tile_UnaryOp<"relu", "Numbers", "`max(source, 0)`.">;
def Tile_NotOp : Tile_UnaryOp<"not", "Bits", "Bitwise complement.">;
def Tile_FloorOp : Tile_UnaryOp<"floor", "Floats", "Rounds down to a whole number.">;
def Tile_CeilOp : Tile_UnaryOp<"ceil", "Floats", "Rounds up to a whole number.">;
def Tile_ExpOp : Tile_UnaryOp<"exp", "Floats", "e to the power of source.">;
def Tile_LogOp : Tile_UnaryOp<"log", "Floats", "Natural logarithm.">;
def Tile_SqrtOp : Tile_UnaryOp<"sqrt", "Floats", "Square root.">;
def Tile_RsqrtOp : Tile_UnaryOp<"rsqrt", "Floats", "Reciprocal of the square root.">;
def Tile_TanhOp : Tile_UnaryOp<"tanh", "Floats", "Hyperbolic tangent.">;
def Tile_ErfOp : Tile_UnaryOp<"erf", "Floats", "The error function.">;
def Tile_SinOp : Tile_UnaryOp<"sin", "Floats", "Sine.">;
def Tile_CosOp : Tile_UnaryOp<"cos", "Floats", "Cosine.">;

class MaskLike<string mask, string value> : TypesMatchWith<
    mask # " is a mask with the shape of " # value, value, mask, "::tw::tile::mask_like($_self)">;

def Tile_CmpOp : Tile_Op<"cmp", "Compares. With a NaN, only `ne` is true.",
                         [Pure, Lanewise, SameTypeOperands, MaskLike<"result", "lhs">]> {
  let arguments = (ins Tile_Predicate:$predicate, Tile_ValueType:$lhs, Tile_ValueType:$rhs);
  let results = (outs Tile_ValueType:$result);
  let assemblyFormat = "$predicate $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def Tile_SelectOp : Tile_Op<"select", "`onTrue` where the mask is set, else `onFalse`.",
    [Pure, Lanewise, AllTypesMatch<["onTrue", "onFalse", "result"]>, MaskLike<"mask", "result">]> {
  let arguments = (ins Tile_ValueType:$mask, Tile_ValueType:$onTrue, Tile_ValueType:$onFalse);
  let results = (outs Tile_ValueType:$result);
  let assemblyFormat = "$mask `,` $onTrue `,` $onFalse attr-dict `:` type($result)";
}

def Tile_CastOp : Tile_Op<"cast",
    "Converts values. Floats saturate to integers, and NaN gives 0. Integers wrap to integers. "
    "A mask is 0 or 1, and is set by anything but 0. With no mode, a cast to a float rounds to "
    "nearest even and a cast to an integer truncates.", [Pure, Lanewise]> {
  let arguments = (ins Tile_ValueType:$source, OptionalAttr<Tile_Rounding>:$rounding);
  let results = (outs Tile_ValueType:$result);
  let assemblyFormat = "$source ($rounding^)? attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// The mode, or the default for these types.
    Rounding getEffectiveRounding();
  }];
}

def Tile_BitcastOp : Tile_Op<"bitcast", "Reads the same bits as another type of the same width.",
                             [Pure, Lanewise]> {
  let arguments = (ins Tile_ValueType:$source);
  let results = (outs Tile_ValueType:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
}

//===--- Creation ---===//

def Tile_ConstantOp : Tile_Op<"constant", "A scalar constant.",
    [Pure, ConstantLike, AllTypesMatch<["value", "result"]>,
     DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs Tile_ScalarType:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

class ElementOf<string scalar, string container> : TypesMatchWith<
    scalar # " has the element type of " # container, container, scalar,
    "::tw::tile::element_of($_self)">;

def Tile_SplatOp : Tile_Op<"splat", "A tile with one scalar in every lane.",
                           [Pure, ElementOf<"source", "result">]> {
  let arguments = (ins Tile_ScalarType:$source);
  let results = (outs Tile_TileType:$result);
  let assemblyFormat = "$source attr-dict `:` qualified(type($result))";
}

def Tile_IotaOp : Tile_Op<"iota", "An integer tile in which each lane holds its index on an axis.",
                          [Pure]> {
  let arguments = (ins I64Attr:$axis);
  let results = (outs Tile_TileType:$result);
  let assemblyFormat = "`axis` $axis attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

//===--- Shape ---===//

class Tile_FromTileOp<string mnemonic, string text, string syntax = "$source", dag more = (ins)>
    : Tile_Op<mnemonic, text, [Pure]> {
  let arguments = !con((ins Tile_TileType:$source), more);
  let results = (outs Tile_TileType:$result);
  let assemblyFormat = syntax # " attr-dict `:` qualified(type($source)) `->` qualified(type($result))";
  let hasVerifier = 1;
}

def Tile_BroadcastOp : Tile_FromTileOp<"broadcast", "Repeats axes of extent 1. Keeps the rank.">;
def Tile_ReshapeOp : Tile_FromTileOp<"reshape", "The same lanes in row-major order, reshaped.">;
def Tile_TransposeOp : Tile_FromTileOp<"transpose",
    "Axis i of the result is axis `order[i]` of the source.",
    "$source $order", (ins DenseI64ArrayAttr:$order)>;
def Tile_SliceOp : Tile_FromTileOp<"slice",
    "The part that starts at the offsets. Run-time offsets are clamped to keep it inside.",
    "$source `[` $offsets `]`", (ins Variadic<I64>:$offsets)>;

def Tile_ConcatOp : Tile_Op<"concat", "Joins tiles along an axis.", [Pure]> {
  let arguments = (ins Variadic<Tile_TileType>:$sources, I64Attr:$axis);
  let results = (outs Tile_TileType:$result);
  let assemblyFormat = [{
    $sources `axis` $axis attr-dict `:` qualified(type($sources)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Tile_TakeOp : Tile_Op<"take",
    "The lanes of a rank-1 tile at i32 indices, in their shape. Indices are clamped to the tile.",
    [Pure]> {
  let arguments = (ins Tile_TileType:$source, Tile_TileType:$indices);
  let results = (outs Tile_TileType:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` attr-dict `:` qualified(type($source)) `,` qualified(type($indices))
    `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Tile_ItemOp : Tile_Op<"item", "The scalar in a tile of one lane.",
                          [Pure, ElementOf<"result", "source">]> {
  let arguments = (ins Tile_TileType:$source);
  let results = (outs Tile_ScalarType:$result);
  let assemblyFormat = "$source attr-dict `:` qualified(type($source))";
  let hasVerifier = 1;
}

//===--- Reductions, sorting and matmul ---===//

class Tile_ReductionOp<string mnemonic, string text> : Tile_FromTileOp<
    mnemonic, text, "$kind $source `axis` $axis", (ins Tile_Combiner:$kind, I64Attr:$axis)>;

def Tile_ReduceOp : Tile_ReductionOp<"reduce",
    "Combines the lanes along an axis, in any order, leaving it with extent 1. f16 and bf16 "
    "accumulate in f32. Masks take `max` and `min`.">;
def Tile_ArgReduceOp : Tile_ReductionOp<"arg_reduce",
    "The i32 index of the first `max` or `min` along an axis, or of the first NaN.">;

def Tile_SortOp : Tile_Op<"sort",
    "Sorts along an axis, and gives the i32 indices that the values came from. It is stable, and "
    "NaN is larger than everything else.",
    [Pure, AllTypesMatch<["source", "values"]>,
     TypesMatchWith<"indices are i32, with the shape of source", "source", "indices",
                    "::tw::tile::with_element($_self, ::tw::ElementType::I32)">]> {
  let arguments = (ins Tile_TileType:$source, I64Attr:$axis, UnitAttr:$descending);
  let results = (outs Tile_TileType:$values, Tile_TileType:$indices);
  let assemblyFormat = [{
    $source `axis` $axis (`descending` $descending^)? attr-dict `:` qualified(type($source))
  }];
  let hasVerifier = 1;
}

def Tile_MatmulOp : Tile_Op<"matmul",
    "`acc + lhs @ rhs` on rank-2 tiles. Floats accumulate in f32; integers of up to 32 bits in i32.",
    [Pure, AllTypesMatch<["acc", "result"]>]> {
  let arguments = (ins Tile_TileType:$lhs, Tile_TileType:$rhs, Tile_TileType:$acc);
  let results = (outs Tile_TileType:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $acc attr-dict `:` qualified(type($lhs)) `,` qualified(type($rhs))
    `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

//===--- Global memory ---===//

def Tile_DimOp : Tile_Op<"dim", "The size of a tensor along an axis.", [Pure]> {
  let arguments = (ins Tile_TensorType:$tensor, I64Attr:$axis);
  let results = (outs I64:$result);
  let assemblyFormat = "$tensor `axis` $axis attr-dict `:` qualified(type($tensor))";
  let hasVerifier = 1;
}

// The result's type fixes nothing, so that it suits any source. Back ends fold constant sizes.
class Tile_TensorOp<string mnemonic, string text, list<Trait> traits, dag more, string syntax>
    : Tile_Op<mnemonic, text, traits> {
  let arguments = !con((ins Tile_TensorType:$source), more);
  let results = (outs Tile_TensorType:$result);
  let assemblyFormat = "$source " # syntax
                       # " attr-dict `:` qualified(type($source)) `->` qualified(type($result))";
  let hasVerifier = 1;
}

// It can fail, so it is never run ahead of its place. An unused one may be dropped.
def Tile_ViewOp : Tile_TensorOp<"view",
    "The elements of a rank-1 tensor from `offset` on, as a row-major tensor of the given sizes. "
    "Fails the launch unless they lie inside the source.", [NoMemoryEffect],
    (ins I64:$offset, Variadic<I64>:$sizes), "`[` $offset `]` `sizes` `[` $sizes `]`"> {
  let extraClassDeclaration = [{
    /// The error, with a `{}` for each size, for the offset and for the source's size.
    std::string getFailureFormat();
  }];
}

def Tile_ClipOp : Tile_TensorOp<"clip",
    "The same tensor, cut off before an index on each axis. It never grows, and may become empty.",
    [Pure], (ins Variadic<I64>:$ends), "`ends` `[` $ends `]`">;

// The tensor is the first operand of every operation that reads or writes one.
class Tile_ReadOp<string mnemonic, string text, Type index, Type result, list<Trait> traits = []>
    : Tile_Op<mnemonic, text, traits # [ElementOf<"pad", "tensor">]> {
  let arguments = (ins Arg<Tile_TensorType, "", [MemRead]>:$tensor, Variadic<index>:$indices,
                       Tile_ScalarType:$pad);
  let results = (outs result:$result);
  let assemblyFormat = "$tensor `[` $indices `]` `pad` $pad attr-dict `:` qualified(type($tensor))"
                       # !if(!eq(index, I64), "", " `,` qualified(type($indices))")
                       # " `->` qualified(type($result))";
  let hasVerifier = 1;
}

class Tile_WriteOp<string mnemonic, string text, Type index, Type value, dag more = (ins),
                   string prefix = ""> : Tile_Op<mnemonic, text> {
  let arguments = !con((ins Arg<Tile_TensorType, "", [MemWrite]>:$tensor, Variadic<index>:$indices,
                            value:$value), more);
  let assemblyFormat = prefix # "$tensor `[` $indices `]` `,` $value attr-dict `:` "
                       # "qualified(type($tensor))"
                       # !if(!eq(index, I64), "", " `,` `[` qualified(type($indices)) `]`")
                       # " `,` qualified(type($value))";
  let hasVerifier = 1;
}

def Tile_LoadOp : Tile_ReadOp<"load",
    "Reads the tile whose first lane is at the indices. Lanes outside the tensor get `pad`.",
    I64, Tile_TileType>;

// The write to no particular memory keeps a prefetch alive when its tile is unused.
def Tile_PrefetchOp : Tile_ReadOp<"prefetch",
    "A `load` whose transfer should start here, well before its first use.",
    I64, Tile_TileType, [MemoryEffects<[MemWrite<Resource<"::tw::tile::Caches">>]>]>;

def Tile_LoadScalarOp : Tile_ReadOp<"load_scalar",
    "Reads one element, or `pad` outside the tensor.", I64, Tile_ScalarType>;
def Tile_GatherOp : Tile_ReadOp<"gather",
    "Reads one element per lane. There is an integer index tile for each axis of the tensor, "
    "with the result's shape. Lanes outside the tensor get `pad`.", Tile_TileType, Tile_TileType>;

def Tile_StoreOp : Tile_WriteOp<"store",
    "Writes a tile with its first lane at the indices. Lanes outside the tensor are dropped.",
    I64, Tile_TileType>;
def Tile_AtomicOp : Tile_WriteOp<"atomic",
    "A `store` that combines each lane with the element by `add`, `max` or `min`, atomically.",
    I64, Tile_TileType, (ins Tile_Combiner:$kind), "$kind ">;
def Tile_StoreScalarOp : Tile_WriteOp<"store_scalar",
    "Writes one element, or nothing outside the tensor.", I64, Tile_ScalarType>;
def Tile_ScatterOp : Tile_WriteOp<"scatter",
    "The reverse of `gather`. Of lanes with equal indices, the last in row-major order wins.",
    Tile_TileType, Tile_TileType>;

//===--- Blocks and debugging ---===//

class Tile_GridOp<string mnemonic, string text> : Tile_Op<mnemonic, text, [Pure]> {
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict";
}

def Tile_BlockIdxOp : Tile_GridOp<"block_idx", "This block's number, from 0.">;
def Tile_BlockNumOp : Tile_GridOp<"block_num", "The number of blocks in the launch.">;

def Tile_BarrierOp : Tile_Op<"barrier",
    "Waits for every block to reach a barrier. Their earlier writes are then visible."> {
  let assemblyFormat = "attr-dict";
}

def Tile_PrintOp : Tile_Op<"print", "Prints a line. Each `{}` stands for the next value."> {
  let arguments = (ins StrAttr:$format, Variadic<Tile_ValueType>:$values);
  let assemblyFormat = "$format attr-dict (`,` $values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Tile_AssertOp : Tile_Op<"assert", "Fails the launch with the message unless the mask is set."> {
  let arguments = (ins I1:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict";
}

#endif  // TILE_OPS_TD
