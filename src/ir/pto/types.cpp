// The syntax and the limits of the pto types.
//
// A tile buffer has two spellings. Both are read, and the short one is printed, as by ptoas:
//
//   !pto.tile_buf<loc=vec, dtype=f32, rows=8, cols=1, v_row=1, v_col=1, blayout=col_major,
//                 slayout=none_box, fractal=512, pad=0>
//   !pto.tile_buf<vec, 8x1xf32, valid=1x1, blayout=col_major>

#include "ir/pto/types.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

#include "ir/tile/types.h"

namespace tw::pto {
namespace {

using mlir::AsmParser;
using mlir::failure;
using mlir::LogicalResult;
using mlir::ParseResult;
using mlir::success;
using EmitError = llvm::function_ref<mlir::InFlightDiagnostic()>;

/// Far past any buffer, and small enough that a tile's size in bytes cannot overflow.
constexpr int64_t max_extent = int64_t{1} << 24;

LogicalResult verify_element(EmitError error, mlir::Type element) {
  if (tile::is_element_type(element) && !element.isInteger(1)) return success();
  return error() << "expected f16, bf16, f32 or an integer of 8 to 64 bits, got " << element;
}

LogicalResult verify_shaped(EmitError error, llvm::ArrayRef<int64_t> shape, mlir::Type element) {
  if (shape.empty() || shape.size() > tile::max_rank) {
    return error() << "expected a rank of 1 to " << tile::max_rank << ", got " << shape.size();
  }
  return verify_element(error, element);
}

template <class Shaped>
mlir::Type parse_shaped(AsmParser& parser) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  llvm::SmallVector<int64_t> shape;
  mlir::Type element;
  if (parser.parseLess() || parser.parseDimensionList(shape) || parser.parseType(element) ||
      parser.parseGreater()) {
    return {};
  }
  return parser.getChecked<Shaped>(where, parser.getContext(), llvm::ArrayRef(shape), element);
}

template <class Shaped>
void print_shaped(mlir::AsmPrinter& printer, Shaped type) {
  printer << '<';
  printer.printDimensionList(type.getShape());
  printer << 'x' << type.getElementType() << '>';
}

template <class Enum>
ParseResult parse_enum(AsmParser& parser, Enum& value) {
  const mlir::FailureOr<Enum> parsed = mlir::FieldParser<Enum>::parse(parser);
  value = parsed.value_or(value);
  return LogicalResult(parsed);
}

/// `8x?`, which ends in another `x` if an element type follows.
ParseResult parse_extents(AsmParser& parser, Extents& extents, bool before_element) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  llvm::SmallVector<int64_t> list;
  if (parser.parseDimensionList(list, /*allowDynamic=*/true, before_element)) return failure();
  if (list.size() != 2) return parser.emitError(where) << "expected rows and columns, as in 8x64";
  extents = {list[0], list[1]};
  return success();
}

ParseResult parse_valid_extent(AsmParser& parser, int64_t& extent) {
  extent = -1;
  if (failed(parser.parseOptionalQuestion()) && parser.parseInteger(extent)) return failure();
  if (extent == -1) extent = dynamic;
  return success();
}

ParseResult parse_key(AsmParser& parser, llvm::StringRef key) {
  return failure(parser.parseComma() || parser.parseKeyword(key) || parser.parseEqual());
}

/// The memory, element type and shape, in either spelling.
ParseResult parse_head(AsmParser& parser, TileSpec& spec) {
  if (succeeded(parser.parseOptionalKeyword("loc"))) {
    return failure(parser.parseEqual() || parse_enum(parser, spec.memory) ||
                   parse_key(parser, "dtype") || parser.parseType(spec.element) ||
                   parse_key(parser, "rows") || parser.parseInteger(spec.shape.rows) ||
                   parse_key(parser, "cols") || parser.parseInteger(spec.shape.cols));
  }
  return failure(parse_enum(parser, spec.memory) || parser.parseComma() ||
                 parse_extents(parser, spec.shape, /*before_element=*/true) ||
                 parser.parseType(spec.element));
}

ParseResult parse_option(AsmParser& parser, llvm::StringRef key, TileSpec& spec) {
  if (key == "valid") return parse_extents(parser, spec.valid, /*before_element=*/false);
  if (key == "v_row") return parse_valid_extent(parser, spec.valid.rows);
  if (key == "v_col") return parse_valid_extent(parser, spec.valid.cols);
  if (key == "blayout") return parse_enum(parser, spec.order);
  if (key == "slayout") return parse_enum(parser, spec.box_order);
  if (key == "fractal") return parser.parseInteger(spec.box_bytes);
  if (key == "compact") return parser.parseInteger(spec.compact);
  if (key != "pad") {
    return parser.emitError(parser.getCurrentLocation()) << "a tile has no key '" << key << "'";
  }
  uint8_t pad = 0;
  const ParseResult result = parser.parseInteger(pad);
  spec.pad = static_cast<Pad>(pad);
  return result;
}

}  // namespace

llvm::hash_code hash_value(const TileSpec& spec) {
  return llvm::hash_combine(spec.element, spec.shape.rows, spec.shape.cols, spec.valid.rows,
                            spec.valid.cols, spec.memory, spec.order);
}

std::string to_string(Extents extents) {
  const auto text = [](int64_t extent) { return extent == dynamic ? "?" : std::to_string(extent); };
  return text(extents.rows) + "x" + text(extents.cols);
}

mlir::Type element_of(mlir::Type type) {
  return llvm::TypeSwitch<mlir::Type, mlir::Type>(type)
      .Case<PtrType, ViewType, WindowType>([](auto memory) { return memory.getElementType(); })
      .Case([](TileBufType tile) { return tile.getSpec().element; })
      .Default(mlir::Type());
}

mlir::Attribute PipeAttr::parse(AsmParser& parser, mlir::Type /*type*/) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  llvm::StringRef name;
  if (parser.parseLess() || parser.parseKeyword(&name) || parser.parseGreater()) return {};
  if (const auto pipe = chip::find_pipe(name)) return get(parser.getContext(), *pipe);
  parser.emitError(where) << "expected a pipe such as PIPE_V or PIPE_MTE2, got " << name;
  return {};
}

void PipeAttr::print(mlir::AsmPrinter& printer) const {
  printer << '<' << chip::to_string(getValue()) << '>';
}

mlir::Type PtrType::parse(AsmParser& parser) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  mlir::Type element;
  if (parser.parseLess() || parser.parseType(element) ||
      (succeeded(parser.parseOptionalComma()) && parser.parseKeyword("gm")) ||
      parser.parseGreater()) {
    return {};
  }
  return parser.getChecked<PtrType>(where, parser.getContext(), element);
}

void PtrType::print(mlir::AsmPrinter& printer) const { printer << '<' << getElementType() << '>'; }

LogicalResult PtrType::verify(EmitError error, mlir::Type element) {
  return verify_element(error, element);
}

mlir::Type ViewType::parse(AsmParser& parser) { return parse_shaped<ViewType>(parser); }
void ViewType::print(mlir::AsmPrinter& printer) const { print_shaped(printer, *this); }
LogicalResult ViewType::verify(EmitError error, llvm::ArrayRef<int64_t> shape, mlir::Type element) {
  return verify_shaped(error, shape, element);
}

mlir::Type WindowType::parse(AsmParser& parser) { return parse_shaped<WindowType>(parser); }
void WindowType::print(mlir::AsmPrinter& printer) const { print_shaped(printer, *this); }
LogicalResult WindowType::verify(EmitError error, llvm::ArrayRef<int64_t> shape,
                                 mlir::Type element) {
  return verify_shaped(error, shape, element);
}

mlir::Type TileBufType::parse(AsmParser& parser) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  TileSpec spec;
  if (parser.parseLess() || parse_head(parser, spec)) return {};
  spec.valid = spec.shape;
  llvm::StringSet<> seen;
  while (succeeded(parser.parseOptionalComma())) {
    llvm::StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual() || parse_option(parser, key, spec)) {
      return {};
    }
    if (!seen.insert(key).second) {
      parser.emitError(where) << "the key '" << key << "' is given twice";
      return {};
    }
  }
  if (parser.parseGreater()) return {};
  return parser.getChecked<TileBufType>(where, parser.getContext(), spec);
}

void TileBufType::print(mlir::AsmPrinter& printer) const {
  const TileSpec spec = getSpec();
  const TileSpec usual;
  printer << '<' << stringifyEnum(spec.memory) << ", " << to_string(spec.shape) << 'x'
          << spec.element;
  if (spec.valid != spec.shape) printer << ", valid=" << to_string(spec.valid);
  if (spec.order != usual.order) printer << ", blayout=" << stringifyEnum(spec.order);
  if (spec.box_order != usual.box_order) printer << ", slayout=" << stringifyEnum(spec.box_order);
  if (spec.box_bytes != usual.box_bytes) printer << ", fractal=" << spec.box_bytes;
  if (spec.pad != usual.pad) printer << ", pad=" << static_cast<int>(spec.pad);
  if (spec.compact != usual.compact) printer << ", compact=" << spec.compact;
  printer << '>';
}

LogicalResult TileBufType::verify(EmitError error, TileSpec spec) {
  const auto is_extent = [](int64_t extent) { return extent >= 1 && extent <= max_extent; };
  const auto fits = [](int64_t part, int64_t whole) {
    return part == dynamic || (part >= 0 && part <= whole);
  };
  if (!is_extent(spec.shape.rows) || !is_extent(spec.shape.cols)) {
    return error() << "expected a tile of 1 to " << max_extent << " rows and columns, got "
                   << to_string(spec.shape);
  }
  if (!fits(spec.valid.rows, spec.shape.rows) || !fits(spec.valid.cols, spec.shape.cols)) {
    return error() << "expected a valid region inside " << to_string(spec.shape) << ", got "
                   << to_string(spec.valid);
  }
  if (!llvm::is_contained({32, 512, 1024}, spec.box_bytes)) {
    return error() << "expected a fractal of 32, 512 or 1024, got " << spec.box_bytes;
  }
  if (spec.pad > Pad::Min || spec.compact < 0 || spec.compact > 2) {
    return error() << "expected pad from 0 to 3 and compact from 0 to 2";
  }
  return verify_element(error, spec.element);
}

}  // namespace tw::pto
