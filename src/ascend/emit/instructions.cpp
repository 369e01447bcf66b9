// Tile instructions. Nearly all are a call of their name in capitals, with the outputs first. The
// table at the end says, for each form that differs, how its call is rearranged.

#include "ascend/emit/emitter.h"
#include "ir/pto/atomic_extreme.h"

namespace tw::ascend::emit {
namespace {

using chip::Form;
using chip::Opcode;
using Positions = llvm::SmallVector<size_t>;
using Texts = std::vector<std::string>;

struct Call {
  Emitter& to;
  mlir::Operation* op;
  const chip::Instruction& row;
  std::string function;
  Texts parameters;
  /// With the C++ type and the PTO value of each.
  Texts arguments;
  Texts types;
  std::vector<mlir::Value> values;

  /// The library's name for an attribute's value.
  std::string mode(llvm::StringRef name, const std::string& otherwise = "") const {
    const mlir::Attribute attribute = op->getAttr(name);
    return attribute ? enumerator(attribute) : otherwise;
  }
  int64_t number(llvm::StringRef name, int64_t otherwise = 0) const {
    const auto attribute = op->getAttrOfType<mlir::IntegerAttr>(name);
    if (!attribute) return otherwise;
    return attribute.getType().isInteger(1) ? int64_t{!attribute.getValue().isZero()}
                                            : attribute.getValue().getSExtValue();
  }
  bool is_tile(size_t argument) const {
    return argument < values.size() && llvm::isa<pto::TileBufType>(values[argument].getType());
  }
  bool picks_rows() const {
    const auto axis = op->getAttrOfType<mlir::StringAttr>("axis");
    return axis && axis.getValue() == "col";
  }
  /// Puts the arguments in this order, and drops the rest.
  void reorder(llvm::ArrayRef<size_t> order) {
    const Texts before = std::exchange(arguments, {});
    for (const size_t position : order) arguments.push_back(before[position]);
  }
  /// The first parameters are the types of so many arguments.
  void name_types(size_t count) {
    llvm::append_range(parameters, llvm::ArrayRef(types).take_front(count));
  }
};

constexpr const char* no_relu = "ReluPreMode::NoRelu";

void add_phase(Call& call, llvm::StringRef attribute) {
  const std::string phase = call.mode(attribute);
  if (!phase.empty() && !phase.ends_with("Unspecified")) call.parameters.push_back(phase);
}

void product(Call& call) { add_phase(call, "accPhase"); }

void store(Call& call) {
  const bool has_scale_tile = call.is_tile(2);
  const std::string atomic = call.mode("atomicType", "AtomicType::AtomicNone");
  const std::string relu = call.mode("reluPreMode", no_relu);
  add_phase(call, "stPhase");
  if (has_scale_tile) {
    if (!call.parameters.empty()) refuse(call.op->getLoc(), "tstore with a phase and a scale tile");
    call.function = "TSTORE_FP";
  }
  if (atomic.ends_with("None") && relu == no_relu) return;
  llvm::append_range(call.parameters, Texts{call.types[1], call.types[0]});
  if (has_scale_tile) call.parameters.push_back(call.types[2]);
  call.parameters.push_back(atomic);
  if (relu != no_relu) call.parameters.push_back(relu);
}

/// `tmov`, `textract` and `tinsert`, which on the way out of acc can scale and apply relu.
void move(Call& call) {
  const size_t scale = call.row.form == Form::Copy ? 2 : 4;
  const bool has_scale_tile = call.is_tile(scale);
  if (call.arguments.size() == 5) call.reorder({0, 1, 4, 2, 3});
  const std::string receivers = call.mode("accToVecMode");
  const std::string relu = call.mode("reluPreMode", no_relu);
  if (has_scale_tile && receivers.empty()) call.function += "_FP";
  if (const std::string pieces = call.mode("tinsertMode"); !pieces.empty()) {
    call.parameters = {pieces};
  } else if (!receivers.empty() || relu != no_relu) {
    call.name_types(2);
    if (has_scale_tile) call.parameters.push_back(call.types[scale]);
    if (!receivers.empty()) call.parameters.push_back(receivers);
    call.parameters.push_back(relu);
  }
}

void set_element(Call& call) {
  call.function = call.arguments[0] + ".SetValue";
  call.reorder({1, 2});
}

bool start_together(const Tile& a, const Tile& b) {
  return a.name == b.name || (a.address && b.address && a.address->text == b.address->text);
}

void fill_pad(Call& call) {
  const Tile destination = call.to.tile(call.values[0]);
  const Tile source = call.to.tile(call.values[1]);
  if (destination.spec.memory != pto::Memory::Vec) {
    if (call.op->hasAttr("padValue")) call.parameters = {call.types[0], call.mode("padValue")};
  } else if (destination.spec.shape != source.spec.shape) {
    call.parameters = {"TFillPadMode::Expand"};
  } else if (start_together(destination, source)) {
    call.parameters = {"TFillPadMode::InPlace"};
  }
}

void fill(Call& call) {
  if (call.row.opcode != Opcode::TCi) return;
  call.parameters = {call.types[0]};
  if (call.is_tile(2)) call.parameters.push_back(call.types[2]);
  call.parameters.push_back(type_text(pto::spec_of(call.values[0]).element, call.op->getLoc()));
  call.parameters.push_back(std::to_string(call.number("descending")));
}

/// The library's default for saturation depends on the types and the chip, so it is always given.
void convert(Call& call) {
  call.arguments.push_back(call.mode("rmode", "RoundMode::CAST_RINT"));
  call.arguments.push_back(call.mode("satmode", "SaturationMode::OFF"));
}

void print(Call& call) {
  if (call.op->hasAttr("printFormat")) call.parameters = {call.mode("printFormat")};
}

/// Passes the same bytes as a tile of another type, with the valid shape of `model`.
void retype(Call& call, size_t argument, const pto::TileSpec& spec, const Tile& model) {
  const Tile tile = call.to.tile(call.values[argument]);
  if (tile.spec == spec) return;
  const Tile alias = declare_tile(call.to, call.values[argument], spec,
                                  {model.name + ".GetValidRow()"}, {model.name + ".GetValidCol()"});
  const Expr stored = emit::call("reinterpret_cast<int64_t>", Expr{tile.name + ".data()"});
  call.to.invoke("TASSIGN", {alias.name, tile.address.value_or(stored).text});
  llvm::replace(call.arguments, tile.name, alias.name);
}

/// The library's CPU simulator writes the bits of two tiles only to unsigned bytes.
void compare(Call& call) {
  const Tile bits = call.to.tile(call.values[0]);
  if (call.is_tile(2) && bits.spec.element.isSignlessInteger(8)) {
    pto::TileSpec spec = bits.spec;
    spec.element = mlir::IntegerType::get(call.op->getContext(), 8, mlir::IntegerType::Unsigned);
    retype(call, 0, spec, bits);
  }
  call.arguments.push_back(call.mode("cmpMode", "CmpMode::EQ"));
}

void heighten(Call& call, size_t argument, int64_t rows) {
  const Tile tile = call.to.tile(call.values[argument]);
  pto::TileSpec spec = tile.spec;
  spec.shape.rows = rows;
  retype(call, argument, spec, tile);
}

/// The library's CPU simulator wants one C++ type for the tiles of some instructions. Any can have
/// the result's valid shape, and the smallest shape too unless that would move a row.
void share_one_type(Call& call, llvm::ArrayRef<size_t> arguments) {
  const Tile result = call.to.tile(call.values[0]);
  pto::TileSpec shared = result.spec;
  for (const size_t argument : arguments) {
    const pto::TileSpec spec = call.to.tile(call.values[argument]).spec;
    const bool is_one_row = result.spec.valid.rows == 1 || result.spec.shape.rows == 1;
    if (spec.element != shared.element || !spec.is_row_major() ||
        (spec.shape.cols != shared.shape.cols && !is_one_row)) {
      return;
    }
    shared.shape = {std::min(shared.shape.rows, spec.shape.rows),
                    std::min(shared.shape.cols, spec.shape.cols)};
  }
  if (shared.valid.rows > shared.shape.rows || shared.valid.cols > shared.shape.cols) return;
  for (const size_t argument : arguments) {
    const bool is_done = call.arguments[argument] != call.to.tile(call.values[argument]).name;
    if (!is_done) retype(call, argument, shared, result);
  }
}

/// The library's CPU simulator sums only between tiles of one height, which a column of whole
/// blocks often is not.
void reduce_rows(Call& call) {
  const pto::TileSpec sums = call.to.tile(call.values[0]).spec;
  const pto::TileSpec source = call.to.tile(call.values[1]).spec;
  if (call.row.opcode != Opcode::TRowSum || !source.is_row_major()) return;
  if (!sums.is_row_major() && sums.shape.cols != 1) return;
  const int64_t unit = sums.is_row_major() ? 1 : chip::block_bytes / sums.element_bytes();
  const auto rows =
      static_cast<int64_t>(llvm::alignTo(std::max(sums.shape.rows, source.shape.rows), unit));
  heighten(call, 0, rows);
  heighten(call, 1, rows);
}

void reduce_columns(Call& call) {
  if (call.is_tile(2)) call.arguments.emplace_back(call.number("isBinary") != 0 ? "true" : "false");
}

void concat_counted(Call& call) { call.function = "TCONCAT"; }

void triangle(Call& call) {
  call.parameters = {call.types[0], std::to_string(call.number("upperOrLower"))};
}

void random(Call& call) {
  const auto declare = [&](const char* type, const char* wish, size_t first, size_t count) {
    Texts words;
    for (size_t at = first; at < first + count; ++at) {
      words.push_back("uint32_t(" + call.arguments[at] + ")");
    }
    std::string name = call.to.names.variable(wish);
    call.to.lines.add(std::string(type) + " " + name + " = {" + joined(words) + "};");
    return name;
  };
  call.arguments = {call.arguments[0], declare("TRandomKey", "key", 1, 2),
                    declare("TRandomCounter", "counter", 3, 4)};
  call.parameters = {std::to_string(call.number("rounds", 10))};
}

/// The offset goes last, by address.
void quantize(Call& call) {
  call.parameters = {call.mode("quant_type")};
  if (!call.parameters[0].ends_with("ASYM")) return;
  call.arguments[3].insert(0, "&");
  std::swap(call.arguments[3], call.arguments.back());
}

/// The chips have no instruction of three inputs, and none that adds and applies relu.
void split_in_two(Call& call, const std::string& first, const std::string& second,
                  const Texts& last) {
  call.to.invoke(first, llvm::ArrayRef(call.arguments).take_front(3));
  if (!call.to.file.is_a5()) call.to.invoke("pipe_barrier", {"PIPE_V"});
  call.function = second;
  call.arguments = {call.arguments[0], call.arguments[0]};
  llvm::append_range(call.arguments, last);
}

void ternary(Call& call) {
  share_one_type(call, call.is_tile(2) ? Positions{0, 1, 2, 3} : Positions{0, 1, 3});
  const std::string first = call.function.substr(0, call.function.size() - 1);
  const auto is_overwritten = [&](size_t argument) {
    return call.is_tile(argument) &&
           start_together(call.to.tile(call.values[0]), call.to.tile(call.values[argument]));
  };
  if (!is_overwritten(3)) {
    split_in_two(call, first, "TADD", {call.arguments[3]});
    return;
  }
  // The first step would destroy the last input, so that is added first.
  if (is_overwritten(2)) {
    refuse(call.op->getLoc(), std::string(call.row.spelling) + " into both of its last inputs");
  }
  std::swap(call.arguments[2], call.arguments[3]);
  split_in_two(call, "TADD", first, {call.arguments[3]});
}

void unary(Call& call) {
  if (call.row.opcode == Opcode::TAbs) share_one_type(call, {0, 1});
}

void select(Call& call) {
  if (call.row.opcode == Opcode::TSel) share_one_type(call, {0, 2, 3});
}

void binary(Call& call) {
  if (call.row.opcode == Opcode::TAdd || call.row.opcode == Opcode::TAddRelu) {
    share_one_type(call, {0, 1, 2});
  }
  if (call.row.opcode != Opcode::TAddRelu) return;
  const bool has_relu = !pto::spec_of(call.values[0]).element.isInteger();
  split_in_two(call, "TADD", has_relu ? "TRELU" : "TMAXS", has_relu ? Texts{} : Texts{"0"});
}

void partial_arg(Call& call) { call.reorder({0, 2, 3, 1, 4, 5}); }

void gather(Call& call) {
  if (call.op->hasAttr("maskPattern")) {
    call.name_types(2);
    call.parameters.push_back(call.mode("maskPattern"));
    if (call.picks_rows()) call.parameters.emplace_back("GatherAxis::GATHER_COL");
  } else if (llvm::any_of(call.values, [](mlir::Value v) { return v.getType().isIntOrFloat(); })) {
    // The library wants the number in a tile, for which the operation has no room.
    refuse(call.op->getLoc(), "tgather by comparison with a scalar");
  }
}

void scatter(Call& call) {
  if (!call.op->hasAttr("maskPattern")) return;
  call.parameters = {call.mode("maskPattern")};
  if (call.picks_rows()) call.parameters.emplace_back("ScatterAxis::SCATTER_COL");
}

void gather_global(Call& call) {
  call.parameters = {call.mode("coalesce", "Coalesce::Row")};
  if (call.op->hasAttr("gatherOob")) call.parameters.push_back(call.mode("gatherOob"));
}

void scatter_global(Call& call) {
  call.parameters = {call.mode("coalesce", "Coalesce::Row"),
                     call.mode("scatterAtomicOp", "ScatterAtomicOp::None"),
                     call.mode("scatterOob", "ScatterOOB::Undefined")};
  if (call.op->hasAttr("scatterConflict")) call.parameters.push_back(call.mode("scatterConflict"));
}

/// Of several lists: (destination, counts, scratch, lists).
void merge(Call& call) {
  const size_t scratch = call.arguments.size() - 1;
  if (scratch == 2) return;
  call.parameters = {call.types[0], call.types[scratch]};
  call.parameters.insert(call.parameters.end(), &call.types[2], &call.types[scratch]);
  call.parameters.emplace_back(call.number("exhausted") != 0 ? "true" : "false");
  std::rotate(call.arguments.begin() + 2, call.arguments.end() - 1, call.arguments.end());
}

void histogram(Call& call) {
  call.parameters = {"HistByte::BYTE_" +
                     std::to_string(call.number("byte", call.number("isMSB", 1)))};
}

constexpr std::pair<Form, void (*)(Call&)> irregular_forms[] = {
    {Form::Store, store},
    {Form::SetElement, set_element},
    {Form::Copy, move},
    {Form::Extract, move},
    {Form::Insert, move},
    {Form::FillPad, fill_pad},
    {Form::Fill, fill},
    {Form::Convert, convert},
    {Form::Print, print},
    {Form::Unary, unary},
    {Form::Binary, binary},
    {Form::Select, select},
    {Form::Ternary, ternary},
    {Form::ScalarBetween, ternary},
    {Form::Compare, compare},
    {Form::RowReduce, reduce_rows},
    {Form::ColReduce, reduce_columns},
    {Form::ConcatCounted, concat_counted},
    {Form::Triangle, triangle},
    {Form::Random, random},
    {Form::Quantize, quantize},
    {Form::PartialArg, partial_arg},
    {Form::Gather, gather},
    {Form::Scatter, scatter},
    {Form::GatherGlobal, gather_global},
    {Form::ScatterGlobal, scatter_global},
    {Form::Merge, merge},
    {Form::Histogram, histogram},
    {Form::Matmul, product},
    {Form::MatmulAcc, product},
    {Form::MatmulBias, product},
};

/// The enumeration that each instruction with a `precisionType` takes it in.
constexpr std::pair<Opcode, const char*> algorithms[] = {
    {Opcode::TDiv, "Div"},          {Opcode::TDivS, "Div"},    {Opcode::TRowExpandDiv, "Div"},
    {Opcode::TColExpandDiv, "Div"}, {Opcode::TExp, "Exp"},     {Opcode::TLog, "Log"},
    {Opcode::TSqrt, "Sqrt"},        {Opcode::TRsqrt, "Rsqrt"}, {Opcode::TRecip, "Recip"},
    {Opcode::TRem, "Rem"},          {Opcode::TFmod, "Fmod"},   {Opcode::TPow, "Pow"},
    {Opcode::TPowS, "Pow"},
};

void add_precision(Call& call) {
  const auto precision = call.op->getAttrOfType<pto::PrecisionAttr>("precisionType");
  if (!precision || !precision.getIsHigh()) return;
  for (const auto& [opcode, name] : algorithms) {
    if (opcode == call.row.opcode)
      call.parameters = {std::string(name) + "Algorithm::HIGH_PRECISION"};
  }
}

bool has_columns_first(mlir::Value value) {
  const auto type = llvm::dyn_cast<pto::TileBufType>(value.getType());
  return type && type.getSpec().order == pto::BlockOrder::ColMajor &&
         type.getSpec().box_order == pto::BoxOrder::None;
}

void add_argument(Call& call, mlir::Value value) {
  Emitter& to = call.to;
  call.values.push_back(value);
  if (const auto* tile = std::get_if<Tile>(&to.meaning(value))) {
    call.arguments.push_back(tile->name);
    call.types.push_back(type_text(to.file, tile->spec));
  } else if (std::holds_alternative<View>(to.meaning(value))) {
    View window = to.view(value);
    if (window.may_be_dn && llvm::any_of(call.op->getOperands(), has_columns_first)) {
      window.layout = pto::Layout::Dn;
    }
    call.arguments.push_back(declare_tensor(to, value, window));
    call.types.push_back(type_text(to.file, window));
  } else {
    call.arguments.push_back(to[value].text);
    call.types.emplace_back();
  }
}

/// Whether the library's only form of the instruction has a scratch tile, and the text names none.
bool lacks_scratch(const Call& call) {
  using enum Opcode;
  const bool is_optional =
      call.row.form == Form::WithRowValues || call.op->hasAttr("maskPattern") ||
      llvm::is_contained({MGather, TCi, TCvt, TQuant, TPrint, TRsqrt, TColSum, TSort32, TMrgSort},
                         call.row.opcode);
  return call.row.takes_scratch && !is_optional &&
         llvm::none_of(call.op->getOpOperands(), [](mlir::OpOperand& operand) {
           return pto::role_of(operand) == chip::Role::Scratch;
         });
}

/// The 950 works in registers, and so do integer powers. They never touch the tile that they take.
void add_idle_scratch(Call& call) {
  const Opcode opcode = call.row.opcode;
  mlir::Type element = pto::spec_of(call.values[opcode == Opcode::TSelS ? 0 : 1]).element;
  const bool is_power = opcode == Opcode::TPow || opcode == Opcode::TPowS;
  if (is_power ? !element.isInteger() : !call.to.file.is_a5()) {
    refuse(call.op->getLoc(), std::string(call.row.spelling) + " without a scratch tile");
  }
  if (opcode == Opcode::TSel) element = mlir::IntegerType::get(element.getContext(), 32);
  if (opcode == Opcode::TPRelu) element = mlir::IntegerType::get(element.getContext(), 8);
  const pto::Extents block{1, 256 / width_of(element)};
  const std::string name = call.to.names.variable("unused_scratch");
  call.to.lines.add(type_text(call.to.file, {element, block, block}) + " " + name + ";");
  call.to.invoke("TASSIGN", {name, "0"});
  call.arguments.insert(call.arguments.end() - (opcode == Opcode::TSelS ? 1 : 0), name);
}

/// The library has no atomic max or min, so this sets the mode as it would for a sum. Returns
/// whether the instruction has one.
bool set_extreme_mode(Emitter& to, mlir::Operation* op) {
  const std::optional<pto::ScatterAtomic> extreme = pto::atomic_extreme_of(op);
  if (!extreme) return false;
  const mlir::Type element = pto::element_of(op->getOperands().back().getType());
  const char* kind = element.isInteger() ? "s" : "f";
  to.invoke(std::string("set_atomic_") + (element.isBF16() ? "bf" : kind) +
                std::to_string(width_of(element)),
            {});
  to.invoke(extreme == pto::ScatterAtomic::Max ? "set_atomic_max" : "set_atomic_min", {});
  return true;
}

}  // namespace

bool emit_instruction(Emitter& to, mlir::Operation* op) {
  const chip::Instruction* row = pto::instruction_of(op);
  if (row == nullptr) return false;
  Call call{to, op, *row, llvm::StringRef(row->spelling).upper()};
  llvm::replace(call.function, '.', '_');
  const size_t outputs = row->output_count(pto::places_of(op->getOperandTypes()));
  for (const mlir::Value value : op->getOperands().take_back(outputs)) add_argument(call, value);
  for (const mlir::Value value : op->getOperands().drop_back(outputs)) add_argument(call, value);

  add_precision(call);
  for (const auto& [form, rearrange] : irregular_forms) {
    if (form == row->form) rearrange(call);
  }
  if (lacks_scratch(call)) add_idle_scratch(call);
  const bool has_mode = set_extreme_mode(to, op);
  to.invoke(call.function, call.arguments, call.parameters);
  if (has_mode) to.invoke("set_atomic_none", {});
  return true;
}

}  // namespace tw::ascend::emit
