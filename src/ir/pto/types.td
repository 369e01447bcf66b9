// The pto dialect, its types and its attributes, spelled as ptoas 0.60 spells them.
#ifndef PTO_TYPES_TD
#define PTO_TYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Pto_Dialect : Dialect {
  let name = "pto";
  let cppNamespace = "::tw::pto";
  let summary = "The tile instructions of Ascend cores, on buffers, pipes and flags";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

//===--- Enumerations ---===//

// Each case is a pair of its C++ name and its spelling.
class Pto_Enum<string name, string summary, list<list<string>> cases>
    : I32Enum<name, summary,
              !foreach(i, !range(cases), I32EnumCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = "::tw::pto";
}

def Pto_Memory : Pto_Enum<"Memory", "on-chip memory", [
  ["Vec", "vec"], ["Mat", "mat"], ["Left", "left"], ["Right", "right"], ["Acc", "acc"],
  ["Bias", "bias"], ["Scaling", "scaling"]]>;
def Pto_BlockOrder : Pto_Enum<"BlockOrder", "order of a tile's boxes, or of its lanes", [
  ["RowMajor", "row_major"], ["ColMajor", "col_major"]]>;
def Pto_BoxOrder : Pto_Enum<"BoxOrder", "order of the lanes in a box", [
  ["None", "none_box"], ["RowMajor", "row_major"], ["ColMajor", "col_major"]]>;

def Pto_Event : Pto_Enum<"Event", "flag of a pipe pair",
                         !foreach(i, !range(8), ["Id" # i, "EVENT_ID" # i])>;
def Pto_Layout : Pto_Enum<"Layout", "layout in global memory", [
  ["Nd", "nd"], ["Dn", "dn"], ["Nz", "nz"]]>;
def Pto_KernelKind : Pto_Enum<"KernelKind", "kind of core", [
  ["Cube", "cube"], ["Vector", "vector"]]>;
def Pto_SyncAllMode : Pto_Enum<"SyncAllMode", "means of a barrier across cores", [
  ["Hard", "hard"]]>;
def Pto_SyncCores : Pto_Enum<"SyncCores", "cores that meet at a barrier", [
  ["VectorOnly", "aiv_only"], ["CubeOnly", "aic_only"], ["Both", "mix"]]>;
def Pto_RoundMode : Pto_Enum<"RoundMode", "rounding mode", [
  ["None", "NONE"], ["Rint", "RINT"], ["Round", "ROUND"], ["Floor", "FLOOR"], ["Ceil", "CEIL"],
  ["Trunc", "TRUNC"], ["Odd", "ODD"], ["CastRint", "CAST_RINT"]]>;
def Pto_Saturation : Pto_Enum<"Saturation", "saturation mode", [["On", "ON"], ["Off", "OFF"]]>;
def Pto_CmpMode : Pto_Enum<"CmpMode", "comparison", [
  ["Eq", "eq"], ["Ne", "ne"], ["Lt", "lt"], ["Le", "le"], ["Gt", "gt"], ["Ge", "ge"]]>;
def Pto_Atomic : Pto_Enum<"Atomic", "atomic mode of a store", [
  ["None", "atomic_none"], ["Add", "atomic_add"]]>;

//===--- Attributes ---===//

// Written `#pto.layout<nd>`.
class Pto_DottedAttr<EnumInfo values, string mnemonic> : EnumAttr<Pto_Dialect, values, mnemonic> {
  let assemblyFormat = "`<` $value `>`";
}

def Pto_EventAttr : Pto_DottedAttr<Pto_Event, "event">;
def Pto_LayoutAttr : Pto_DottedAttr<Pto_Layout, "layout">;
def Pto_KernelKindAttr : Pto_DottedAttr<Pto_KernelKind, "kernel_kind">;
def Pto_SyncAllModeAttr : Pto_DottedAttr<Pto_SyncAllMode, "sync_all_mode">;
def Pto_SyncCoresAttr : Pto_DottedAttr<Pto_SyncCores, "sync_core_type">;

// Written `#pto<cmp lt>`.
def Pto_RoundModeAttr : EnumAttr<Pto_Dialect, Pto_RoundMode, "round_mode">;
def Pto_SaturationAttr : EnumAttr<Pto_Dialect, Pto_Saturation, "saturation_mode">;
def Pto_CmpModeAttr : EnumAttr<Pto_Dialect, Pto_CmpMode, "cmp">;
def Pto_AtomicAttr : EnumAttr<Pto_Dialect, Pto_Atomic, "atomic_type">;

// Written `#pto.pipe<PIPE_V>`. The pipes are those of the instruction table.
def Pto_PipeAttr : AttrDef<Pto_Dialect, "Pipe"> {
  let mnemonic = "pipe";
  let summary = "pipe";
  let parameters = (ins "::tw::chip::Pipe":$value);
  let hasCustomAssemblyFormat = 1;
}

//===--- Types ---===//

class Pto_Type<string name, string spelling, string text, dag fields> : TypeDef<Pto_Dialect, name> {
  let mnemonic = spelling;
  let summary = text;
  let parameters = fields;
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

class Pto_ShapedType<string name, string spelling, string text> : Pto_Type<name, spelling, text,
    (ins ArrayRefParameter<"int64_t">:$shape, "::mlir::Type":$elementType)>;

def Pto_PtrType : Pto_Type<"Ptr", "ptr", "pointer to global memory",
                           (ins "::mlir::Type":$elementType)>;
def Pto_ViewType : Pto_ShapedType<"View", "tensor_view", "view of a tensor">;
def Pto_WindowType : Pto_ShapedType<"Window", "partition_tensor_view", "window on a view">;
def Pto_TileBufType : Pto_Type<"TileBuf", "tile_buf", "tile buffer",
                               (ins "::tw::pto::TileSpec":$spec)>;

def Pto_ScalarType : AnyTypeOf<[AnyInteger, AnyFloat], "scalar">;

#endif  // PTO_TYPES_TD
