// The local dialect's enums. They stand apart because the generator would repeat those of the tile
// dialect, which ops.td includes.
#ifndef LOCAL_ENUMS_TD
#define LOCAL_ENUMS_TD

include "mlir/IR/EnumAttr.td"

class Local_Enum<string name, string summary, list<list<string>> cases>
    : I32EnumAttr<name, summary,
                  !foreach(i, !range(cases), I32EnumAttrCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = "::tw::local";
}

def Local_Function : Local_Enum<"Function", "function of lanes", [
  ["Add", "add"], ["Sub", "sub"], ["Mul", "mul"], ["Div", "div"], ["Maximum", "maximum"],
  ["Minimum", "minimum"], ["BitAnd", "bit_and"], ["BitOr", "bit_or"], ["ShiftLeft", "shift_left"],
  ["ShiftRight", "shift_right"], ["Neg", "neg"], ["Abs", "abs"], ["Relu", "relu"], ["Exp", "exp"],
  ["Log", "log"], ["Sqrt", "sqrt"], ["Rsqrt", "rsqrt"], ["Reciprocal", "reciprocal"],
  ["BitNot", "bit_not"], ["Copy", "copy"], ["Fill", "fill"]]>;
def Local_Pipe : Local_Enum<"Pipe", "pipe", [
  ["V", "v"], ["Mte2", "mte2"], ["Mte3", "mte3"], ["All", "all"]]>;

#endif  // LOCAL_ENUMS_TD
