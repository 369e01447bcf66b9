// The tile dialect, its types and its enumerations.
#ifndef TILE_TYPES_TD
#define TILE_TYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Tile_Dialect : Dialect {
  let name = "tile";
  let cppNamespace = "::tw::tile";
  let summary = "Kernels over immutable tiles, with no addresses, buffers or flags";
  let extraClassDeclaration = [{
    ::mlir::Type parseType(::mlir::DialectAsmParser& parser) const override;
    void printType(::mlir::Type type, ::mlir::DialectAsmPrinter& printer) const override;
  }];
  let hasOperationAttrVerify = 1;
}

// Written `!tile<4x8xf32>`.
def Tile_TileType : TypeDef<Tile_Dialect, "Tile"> {
  let typeName = "tile.tile";
  let summary = "tile";
  let description = "An immutable array of rank 1 to 5 with a static shape.";
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "::mlir::Type":$elementType);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::llvm::ArrayRef<int64_t>":$shape,
                                        "::mlir::Type":$elementType), [{
      return $_get(elementType.getContext(), shape, elementType);
    }]>
  ];
  let skipDefaultBuilders = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getRank() const { return static_cast<int64_t>(getShape().size()); }
    int64_t getNumElements() const;
  }];
}

// Written `!tile.tensor<?x?xf32>` or `!tile.tensor<8x1024xf32, strides = [1024, 1]>`.
def Tile_TensorType : TypeDef<Tile_Dialect, "Tensor"> {
  let typeName = "tile.tensor";
  let summary = "tensor";
  let description = [{
    A strided array in global memory, of rank 1 to 5. A size or stride is a run-time value unless
    the type fixes it; a launch checks those that it fixes. Strides count elements.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "::mlir::Type":$elementType,
                        ArrayRefParameter<"int64_t">:$strides);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::llvm::ArrayRef<int64_t>":$shape,
                                        "::mlir::Type":$elementType,
                                        "::llvm::ArrayRef<int64_t>":$strides), [{
      return $_get(elementType.getContext(), shape, elementType, strides);
    }]>
  ];
  let skipDefaultBuilders = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// With every size and stride left to run time.
    static TensorType getDynamic(int64_t rank, ::mlir::Type elementType);
    int64_t getRank() const { return static_cast<int64_t>(getShape().size()); }
  }];
}

def Tile_ScalarType : Type<CPred<"::tw::tile::is_element_type($_self)">, "scalar">;
def Tile_ValueType : AnyTypeOf<[Tile_ScalarType, Tile_TileType], "scalar or tile">;

class Tile_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::tw::tile";
}

def Tile_Predicate : Tile_Enum<"Predicate", "comparison", [
  I32EnumAttrCase<"Eq", 0, "eq">, I32EnumAttrCase<"Ne", 1, "ne">,
  I32EnumAttrCase<"Lt", 2, "lt">, I32EnumAttrCase<"Le", 3, "le">,
  I32EnumAttrCase<"Gt", 4, "gt">, I32EnumAttrCase<"Ge", 5, "ge">]>;

def Tile_Combiner : Tile_Enum<"Combiner", "associative operation", [
  I32EnumAttrCase<"Add", 0, "add">, I32EnumAttrCase<"Mul", 1, "mul">,
  I32EnumAttrCase<"Max", 2, "max">, I32EnumAttrCase<"Min", 3, "min">]>;

def Tile_Rounding : Tile_Enum<"Rounding", "rounding mode", [
  I32EnumAttrCase<"NearestEven", 0, "nearest_even">,
  I32EnumAttrCase<"NearestAway", 1, "nearest_away">,
  I32EnumAttrCase<"TowardZero", 2, "toward_zero">,
  I32EnumAttrCase<"Down", 3, "down">, I32EnumAttrCase<"Up", 4, "up">,
  I32EnumAttrCase<"Odd", 5, "odd">]>;

#endif  // TILE_TYPES_TD
