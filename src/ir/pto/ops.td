// The operations of the pto dialect: the part of ptoas's language that vector kernels need.
//
// This file gives the syntax. What an instruction reads and writes, its pipe, its types and its
// shape rules come from its row in chip/instructions.def.
#ifndef PTO_OPS_TD
#define PTO_OPS_TD

include "ir/pto/types.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

class Pto_Op<string mnemonic, string text, list<Trait> traits = []>
    : Op<Pto_Dialect, mnemonic, traits> {
  let summary = text;
}

//===--- Views of global memory ---===//

def Pto_MakeTensorViewOp : Pto_Op<"make_tensor_view", "Gives a pointer a shape and strides.",
                                  [Pure, AttrSizedOperandSegments]> {
  let arguments = (ins Pto_PtrType:$pointer, Variadic<Index>:$shape, Variadic<Index>:$strides,
                       OptionalAttr<Pto_LayoutAttr>:$layout);
  let results = (outs Pto_ViewType:$result);
  let assemblyFormat = [{
    $pointer `,` `shape` `=` `[` $shape `]` `,` `strides` `=` `[` $strides `]` attr-dict `:`
    custom<ViewOfPointer>(type($result), type($pointer))
  }];
  let hasVerifier = 1;
}

def Pto_PartitionViewOp : Pto_Op<"partition_view", "The part of a view that one transfer moves.",
                                 [Pure, AttrSizedOperandSegments]> {
  let arguments = (ins Pto_ViewType:$source, Variadic<Index>:$offsets, Variadic<Index>:$sizes);
  let results = (outs Pto_WindowType:$result);
  let assemblyFormat = [{
    $source `,` `offsets` `=` `[` $offsets `]` `,` `sizes` `=` `[` $sizes `]` attr-dict `:`
    qualified(type($source)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

//===--- Tile buffers ---===//

def Pto_AllocTileOp : Pto_Op<"alloc_tile",
    "A buffer of undefined contents. Each `?` of its valid shape takes an operand.",
    [AttrSizedOperandSegments]> {
  let arguments = (ins Optional<I64>:$address, Optional<Index>:$validRows,
                       Optional<Index>:$validCols);
  let results = (outs Res<Pto_TileBufType, "", [MemAlloc]>:$result);
  let assemblyFormat = [{
    (`addr` `=` $address^)? (`valid_row` `=` $validRows^)? (`valid_col` `=` $validCols^)?
    attr-dict `:` qualified(type($result))
  }];
  let hasVerifier = 1;
}

// The result shares the source's bytes.
class Pto_AliasOp<string mnemonic, string text, string syntax = "", dag more = (ins),
                  list<Trait> traits = []>
    : Pto_Op<mnemonic, text, traits # [Pure, ViewLikeOpInterface]> {
  let arguments = !con((ins Pto_TileBufType:$source), more);
  let results = (outs Pto_TileBufType:$result);
  let assemblyFormat = "$source " # syntax
                       # " attr-dict `:` qualified(type($source)) `->` qualified(type($result))";
  let extraClassDeclaration = "::mlir::Value getViewSource() { return getSource(); }";
  let hasVerifier = 1;
}

def Pto_TReshapeOp : Pto_AliasOp<"treshape", "The same bytes in another shape or layout.">;
def Pto_BitcastOp : Pto_AliasOp<"bitcast", "The same bytes as another element type.">;
def Pto_SubviewOp : Pto_AliasOp<"subview", "A rectangle of a tile, with the tile's strides.",
    "`[` $row `,` $col `]` `sizes` $sizes (`valid` ` ` `[` $validRows^ `,` $validCols `]`)?",
    (ins Index:$row, Index:$col, DenseI64ArrayAttr:$sizes, Optional<Index>:$validRows,
         Optional<Index>:$validCols), [AttrSizedOperandSegments]>;

//===--- Instructions ---===//

// An operation with a row in the instruction table.
class Pto_TableOp<string mnemonic, string text, string definitions = "">
    : Pto_Op<mnemonic, text, [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let hasVerifier = 1;
  let extraClassDefinition = definitions # [{
    ::llvm::LogicalResult $cppClass::verify() { return verify_instruction(*this); }
    void $cppClass::getEffects(Effects& effects) { add_instruction_effects(*this, effects); }
  }];
}

// Written `ins(%a, %b : A, B) outs(%d : D) {attributes}`. ptoas wants the attributes of a few
// instructions inside `ins`, before the colon.
class Pto_Instruction<string mnemonic, string text, dag inputs, dag attributes = (ins),
                      string place = "AtEnd", Type output = Pto_TileBufType>
    : Pto_TableOp<mnemonic, text, [{
      ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser& parser,
                                           ::mlir::OperationState& state) {
        return parse_instruction(parser, state);
      }
      void $cppClass::print(::mlir::OpAsmPrinter& printer) {
        print_instruction(printer, *this, AttributePlace::}] # place # ");\n}"> {
  let arguments = !con(inputs, (ins output:$destination), attributes);
  let hasCustomAssemblyFormat = 1;
}

defvar OneTile = (ins Pto_TileBufType:$source);
defvar TwoTiles = (ins Pto_TileBufType:$lhs, Pto_TileBufType:$rhs);
defvar TileAndScalar = (ins Pto_TileBufType:$lhs, Pto_ScalarType:$rhs);
defvar Scratch = (ins Optional<Pto_TileBufType>:$scratch);
defvar Comparison = (ins OptionalAttr<Pto_CmpModeAttr>:$cmpMode);

class Pto_Unary<string mnemonic, string text> : Pto_Instruction<mnemonic, text, OneTile>;
class Pto_Binary<string mnemonic, string text> : Pto_Instruction<mnemonic, text, TwoTiles>;
class Pto_WithScalar<string mnemonic, string text> : Pto_Instruction<mnemonic, text, TileAndScalar>;
class Pto_UnaryScratch<string mnemonic, string text>
    : Pto_Instruction<mnemonic, text, !con(OneTile, Scratch)>;
class Pto_BinaryScratch<string mnemonic, string text>
    : Pto_Instruction<mnemonic, text, !con(TwoTiles, Scratch)>;

def Pto_TLoadOp : Pto_Instruction<"tload", "Copies a window in.", (ins Pto_WindowType:$source)>;
def Pto_TStoreOp : Pto_Instruction<"tstore", "Copies or adds a tile to a window.", OneTile,
    (ins OptionalAttr<Pto_AtomicAttr>:$atomicType), "AtEnd", Pto_WindowType>;

def Pto_TMovOp : Pto_Unary<"tmov", "A copy.">;
def Pto_TFillPadOp : Pto_Unary<"tfillpad", "A copy, with the pad value past the valid region.">;
def Pto_TTransOp : Pto_UnaryScratch<"ttrans", "The transpose.">;
def Pto_TExpandsOp : Pto_Instruction<"texpands", "s in every lane.", (ins Pto_ScalarType:$value)>;
def Pto_TCiOp : Pto_Instruction<"tci", "s, s + 1 and so on, along one row.",
    !con((ins AnyInteger:$start), Scratch), (ins OptionalAttr<BoolAttr>:$descending)>;
def Pto_TCvtOp : Pto_Instruction<"tcvt",
    "Converts. By default it rounds to nearest even, and does not saturate.",
    !con(OneTile, Scratch),
    (ins OptionalAttr<Pto_RoundModeAttr>:$rmode, OptionalAttr<Pto_SaturationAttr>:$satmode),
    "InInputs">;

def Pto_TNegOp : Pto_Unary<"tneg", "-a">;
def Pto_TAbsOp : Pto_Unary<"tabs", "The magnitude of a.">;
def Pto_TReluOp : Pto_Unary<"trelu", "max(a, 0)">;
def Pto_TExpOp : Pto_Unary<"texp", "e to the power of a.">;
def Pto_TLogOp : Pto_Unary<"tlog", "The natural logarithm of a.">;
def Pto_TSqrtOp : Pto_Unary<"tsqrt", "The square root of a.">;
def Pto_TNotOp : Pto_Unary<"tnot", "~a">;
def Pto_TRsqrtOp : Pto_UnaryScratch<"trsqrt", "1 / sqrt(a); coarse without a scratch tile.">;

def Pto_TAddOp : Pto_Binary<"tadd", "a + b">;
def Pto_TSubOp : Pto_Binary<"tsub", "a - b">;
def Pto_TMulOp : Pto_Binary<"tmul", "a * b">;
def Pto_TDivOp : Pto_Binary<"tdiv", "a / b">;
def Pto_TMaxOp : Pto_Binary<"tmax", "max(a, b)">;
def Pto_TMinOp : Pto_Binary<"tmin", "min(a, b)">;
def Pto_TAndOp : Pto_Binary<"tand", "a & b">;
def Pto_TOrOp : Pto_Binary<"tor", "a | b">;
def Pto_TShlOp : Pto_Binary<"tshl", "a << b">;
def Pto_TShrOp : Pto_Binary<"tshr", "a >> b">;
def Pto_TXorOp : Pto_BinaryScratch<"txor", "a ^ b">;

def Pto_TAddSOp : Pto_WithScalar<"tadds", "a + s">;
def Pto_TSubSOp : Pto_WithScalar<"tsubs", "a - s">;
def Pto_TMulSOp : Pto_WithScalar<"tmuls", "a * s">;
def Pto_TMaxSOp : Pto_WithScalar<"tmaxs", "max(a, s)">;
def Pto_TMinSOp : Pto_WithScalar<"tmins", "min(a, s)">;
def Pto_TAndSOp : Pto_WithScalar<"tands", "a & s">;
def Pto_TOrSOp : Pto_WithScalar<"tors", "a | s">;
def Pto_TShlSOp : Pto_WithScalar<"tshls", "a << s">;
def Pto_TShrSOp : Pto_WithScalar<"tshrs", "a >> s">;
def Pto_TDivSOp : Pto_Instruction<"tdivs", "a / s, or s / a.",
    (ins AnyTypeOf<[Pto_TileBufType, Pto_ScalarType]>:$lhs,
         AnyTypeOf<[Pto_TileBufType, Pto_ScalarType]>:$rhs)>;

def Pto_TCmpOp : Pto_Instruction<"tcmp", "Compares a with b, into packed bits.", TwoTiles,
                                 Comparison, "InInputs">;
def Pto_TCmpSOp : Pto_Instruction<"tcmps", "Compares a with s, into packed bits.", TileAndScalar,
                                  Comparison, "InInputs">;
def Pto_TSelOp : Pto_Instruction<"tsel", "a where a bit is set, else b.",
                                 !con((ins Pto_TileBufType:$bits), TwoTiles, Scratch)>;

def Pto_TRowExpandOp : Pto_Unary<"trowexpand", "a[i,0] along each row.">;
def Pto_TRowExpandAddOp : Pto_BinaryScratch<"trowexpandadd", "a[i,j] + b[i,0]">;
def Pto_TRowExpandSubOp : Pto_BinaryScratch<"trowexpandsub", "a[i,j] - b[i,0]">;
def Pto_TRowExpandMulOp : Pto_BinaryScratch<"trowexpandmul", "a[i,j] * b[i,0]">;
def Pto_TRowExpandDivOp : Pto_BinaryScratch<"trowexpanddiv", "a[i,j] / b[i,0]">;
def Pto_TRowExpandMaxOp : Pto_BinaryScratch<"trowexpandmax", "max(a[i,j], b[i,0])">;
def Pto_TRowExpandMinOp : Pto_BinaryScratch<"trowexpandmin", "min(a[i,j], b[i,0])">;

def Pto_TColExpandOp : Pto_Unary<"tcolexpand", "a[0,j] down each column.">;
def Pto_TColExpandAddOp : Pto_Binary<"tcolexpandadd", "a[i,j] + b[0,j]">;
def Pto_TColExpandSubOp : Pto_Binary<"tcolexpandsub", "a[i,j] - b[0,j]">;
def Pto_TColExpandMulOp : Pto_Binary<"tcolexpandmul", "a[i,j] * b[0,j]">;
def Pto_TColExpandDivOp : Pto_Binary<"tcolexpanddiv", "a[i,j] / b[0,j]">;
def Pto_TColExpandMaxOp : Pto_Binary<"tcolexpandmax", "max(a[i,j], b[0,j])">;
def Pto_TColExpandMinOp : Pto_Binary<"tcolexpandmin", "min(a[i,j], b[0,j])">;

def Pto_TRowSumOp : Pto_UnaryScratch<"trowsum", "The sum of each row.">;
def Pto_TRowProdOp : Pto_UnaryScratch<"trowprod", "The product of each row.">;
def Pto_TRowMaxOp : Pto_UnaryScratch<"trowmax", "The largest lane of each row.">;
def Pto_TRowMinOp : Pto_UnaryScratch<"trowmin", "The smallest lane of each row.">;
def Pto_TRowArgMaxOp : Pto_UnaryScratch<"trowargmax", "The index of each row's largest lane.">;
def Pto_TRowArgMinOp : Pto_UnaryScratch<"trowargmin", "The index of each row's smallest lane.">;

def Pto_TColSumOp : Pto_Instruction<"tcolsum", "The sum of each column.", !con(OneTile, Scratch),
                                    (ins OptionalAttr<BoolAttr>:$isBinary), "InInputs">;
def Pto_TColProdOp : Pto_Unary<"tcolprod", "The product of each column.">;
def Pto_TColMaxOp : Pto_Unary<"tcolmax", "The largest lane of each column.">;
def Pto_TColMinOp : Pto_Unary<"tcolmin", "The smallest lane of each column.">;
def Pto_TColArgMaxOp : Pto_UnaryScratch<"tcolargmax", "The index of each column's largest lane.">;
def Pto_TColArgMinOp : Pto_UnaryScratch<"tcolargmin", "The index of each column's smallest lane.">;

//===--- Single elements ---===//

def Pto_TSetValOp : Pto_Instruction<"tsetval", "Writes the lane at an offset from the first.",
                                    (ins Index:$offset, Pto_ScalarType:$value)>;

def Pto_TGetValOp : Pto_TableOp<"tgetval", "Reads the lane at an offset from the first."> {
  let arguments = (ins Pto_TileBufType:$source, Index:$offset);
  let results = (outs Pto_ScalarType:$result);
  let assemblyFormat = [{
    `ins` `(` $source `,` $offset `:` qualified(type($source)) `,` type($offset) `)`
    `outs` `:` type($result) attr-dict
  }];
}

def Pto_LoadScalarOp : Pto_TableOp<"load_scalar", "Reads an element through the scalar cache."> {
  let arguments = (ins Pto_PtrType:$source, Index:$offset);
  let results = (outs Pto_ScalarType:$result);
  let assemblyFormat =
      "$source `[` $offset `]` attr-dict `:` qualified(type($source)) `->` type($result)";
}

def Pto_StoreScalarOp : Pto_TableOp<"store_scalar", "Writes an element through the scalar cache."> {
  let arguments = (ins Index:$offset, Pto_ScalarType:$value, Pto_PtrType:$destination);
  let assemblyFormat = [{
    $value `,` $destination `[` $offset `]` attr-dict `:` qualified(type($destination)) `,`
    type($value)
  }];
}

//===--- Blocks and synchronisation ---===//

class Pto_GridOp<string mnemonic, string text> : Pto_Op<mnemonic, text, [Pure]> {
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict";
}

def Pto_GetBlockIdxOp : Pto_GridOp<"get_block_idx", "This block's number, from 0.">;
def Pto_GetBlockNumOp : Pto_GridOp<"get_block_num", "The number of blocks in the launch.">;

class Pto_FlagOp<string mnemonic, string text> : Pto_Op<mnemonic, text> {
  let arguments = (ins Pto_PipeAttr:$from, Pto_PipeAttr:$to, Pto_EventAttr:$event);
  let assemblyFormat = "`[` `` $from `,` $to `,` $event `]` attr-dict";
}

def Pto_SetFlagOp : Pto_FlagOp<"set_flag", "Raises a flag once the work on `from` is done.">;
def Pto_WaitFlagOp : Pto_FlagOp<"wait_flag", "Stalls `to` until a flag is up, then lowers it.">;

def Pto_BarrierOp : Pto_Op<"barrier", "Lets a pipe finish its work before it starts more."> {
  let arguments = (ins Pto_PipeAttr:$pipe);
  let assemblyFormat = "$pipe attr-dict";
}

def Pto_SyncAllOp : Pto_Op<"syncall", "Waits until every core has come here."> {
  let arguments = (ins Pto_SyncAllModeAttr:$mode, Pto_SyncCoresAttr:$cores);
  let assemblyFormat =
      "`(` `)` `mode` `=` qualified($mode) `,` `core_type` `=` qualified($cores) attr-dict";
}

//===--- Debugging ---===//

def Pto_TPrintOp : Pto_TableOp<"tprint", "Prints a tile."> {
  let arguments = OneTile;
  let assemblyFormat = "`ins` `(` $source `:` qualified(type($source)) `)` attr-dict";
}

def Pto_PrintOp : Pto_Op<"print", "Prints one scalar with a format of `printf`."> {
  let arguments = (ins StrAttr:$format, Pto_ScalarType:$value);
  let assemblyFormat = "`ins` `(` $format `,` $value `:` type($value) `)` attr-dict";
}

def Pto_TrapOp : Pto_Op<"trap", "Fails the launch."> { let assemblyFormat = "attr-dict"; }

#endif  // PTO_OPS_TD
