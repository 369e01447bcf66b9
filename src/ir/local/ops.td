// The local dialect: what a buffer-level kernel has beyond the tile dialect, whose tensors, scalars
// and control flow it shares. docs/buffer-kernels.md gives the meaning of each operation.
//
// Its buffers are mutable, so no operation on them declares its effects: none is moved or dropped.
#ifndef LOCAL_OPS_TD
#define LOCAL_OPS_TD

include "ir/local/enums.td"
include "ir/tile/types.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Local_Dialect : Dialect {
  let name = "local";
  let cppNamespace = "::tw::local";
  let summary = "Buffers of a run-time length in a vector core, and the pipes that work on them";
  let useDefaultTypePrinterParser = 1;
}

def Local_BufferType : TypeDef<Local_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "local buffer";
  let parameters = (ins "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $elementType `>`";
  let genVerifyDecl = 1;
}

class Local_Op<string mnemonic, string text, list<Trait> traits = []>
    : Op<Local_Dialect, mnemonic, traits> {
  let summary = text;
  let hasVerifier = 1;
}

def Local_Source : AnyTypeOf<[Local_BufferType, Tile_ScalarType], "local buffer or scalar">;

//===--- Buffers and their elements ---===//

def Local_AllocateOp : Local_Op<"allocate", "A buffer, which starts where the last one ended."> {
  let arguments = (ins I64:$length);
  let results = (outs Local_BufferType:$result);
  let assemblyFormat = "$length attr-dict `:` qualified(type($result))";
}

def Local_FromOp : Local_Op<"from", "The rest of a buffer, from an element on.",
                            [Pure, AllTypesMatch<["buffer", "result"]>]> {
  let arguments = (ins Local_BufferType:$buffer, I64:$offset);
  let results = (outs Local_BufferType:$result);
  let assemblyFormat = "$buffer `[` $offset `]` attr-dict `:` qualified(type($result))";
}

def Local_GetOp : Local_Op<"get", "Reads one element."> {
  let arguments = (ins Local_BufferType:$buffer, I64:$index);
  let results = (outs Tile_ScalarType:$result);
  let assemblyFormat =
      "$buffer `[` $index `]` attr-dict `:` qualified(type($buffer)) `->` type($result)";
}

def Local_SetOp : Local_Op<"set", "Writes one element."> {
  let arguments = (ins Local_BufferType:$buffer, I64:$index, Tile_ScalarType:$value);
  let assemblyFormat =
      "$buffer `[` $index `]` `,` $value attr-dict `:` qualified(type($buffer)) `,` type($value)";
}

//===--- Transfers ---===//

class Local_TransferOp<string mnemonic, string text> : Local_Op<mnemonic, text> {
  let arguments = (ins Tile_TensorType:$tensor, Variadic<I64>:$indices, Local_BufferType:$buffer,
                       I64:$count);
  let assemblyFormat = [{
    $tensor `[` $indices `]` `,` $buffer `count` $count attr-dict `:` qualified(type($tensor)) `,`
    qualified(type($buffer))
  }];
}

def Local_LoadOp : Local_TransferOp<"load", "Copies a run of the tensor's last axis to the buffer.">;
def Local_StoreOp : Local_TransferOp<"store", "The reverse of `load`.">;

//===--- The vector unit ---===//

// Each is written `OP [MODE] %to, %sources... count %n`.
class Local_VectorOp<string mnemonic, string text, string syntax, dag mode = (ins)>
    : Local_Op<mnemonic, text> {
  let arguments = !con(mode, (ins Local_BufferType:$to, Variadic<Local_Source>:$sources,
                                  I64:$count));
  let assemblyFormat = syntax # [{
    $to `,` $sources `count` $count attr-dict `:` qualified(type($to)) `,` type($sources)
  }];
}

def Local_MapOp : Local_VectorOp<"map", "A function of one or two sources, lane by lane.",
                                 "$function", (ins Local_Function:$function)>;
def Local_CastOp : Local_VectorOp<"cast", "Converts lanes as `tile.cast` does.", "$rounding",
                                  (ins Tile_Rounding:$rounding)>;
def Local_CompareOp : Local_VectorOp<"compare", "A bit for each lane.", "$predicate",
                                     (ins Tile_Predicate:$predicate)>;
def Local_SelectOp : Local_VectorOp<"select",
    "The second source where the first has a bit set, else the third.", "">;

def Local_ReduceOp : Local_Op<"reduce", "Combines lanes into a scalar, and spoils `work`.",
                              [AllTypesMatch<["source", "work"]>]> {
  let arguments = (ins Tile_Combiner:$kind, Local_BufferType:$source, Local_BufferType:$work,
                       I64:$count);
  let results = (outs Tile_ScalarType:$result);
  let assemblyFormat = [{
    $kind $source `work` $work `count` $count attr-dict `:` qualified(type($source)) `->`
    type($result)
  }];
}

//===--- Sync ---===//

def Local_BarrierOp : Local_Op<"barrier", "Lets a pipe, or all, finish before more is started."> {
  let arguments = (ins Local_Pipe:$pipe);
  let assemblyFormat = "$pipe attr-dict";
  let hasVerifier = 0;
}

class Local_FlagOp<string mnemonic, string text> : Local_Op<mnemonic, text> {
  let arguments = (ins Local_Pipe:$from, Local_Pipe:$to, I64:$id);
  let assemblyFormat = "$from `to` $to `,` $id attr-dict";
}

def Local_SetFlagOp : Local_FlagOp<"set_flag", "Raises a flag once `from` has done its work.">;
def Local_WaitFlagOp : Local_FlagOp<"wait_flag", "Stalls `to` until the flag is up; lowers it.">;

def Local_AutoSyncOp : Local_Op<"auto_sync", "Asks for the whole kernel's sync between pipes."> {
  let assemblyFormat = "attr-dict";
}

#endif  // LOCAL_OPS_TD
