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
#include "support/elements.h"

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
constexpr int64_t max_slots = 16;
/// Far past a core's stack.
constexpr int64_t max_array_size = int64_t{1} << 20;

LogicalResult verify_array_size(EmitError error, int64_t size) {
  if (size >= 1 && size <= max_array_size) return success();
  return error() << "expected an array of a fixed size, with 1 to " << max_array_size
                 << " elements";
}

LogicalResult verify_element(EmitError error, mlir::Type element) {
  if (tile::is_element_type(element) && is_chip_type(tile::element_type_of(element)) &&
      !element.isInteger(1)) {
    return success();
  }
  constexpr llvm::StringLiteral known = "f16, bf16, f32 or an integer of 8 to 64 bits";
  if (!element.isIntOrFloat()) return error() << "expected " << known << ", got " << element;
  return unsupported(error()) << "the element type " << element << " is not supported; use "
                              << known;
}

/// Integers without a sign are signed here, so `si8` is `i8`.
ParseResult parse_element(AsmParser& parser, mlir::Type& element) {
  if (parser.parseType(element)) return failure();
  if (element.isSignedInteger()) {
    element = parser.getBuilder().getIntegerType(element.getIntOrFloatBitWidth());
  }
  return success();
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
  if (parser.parseLess() || parser.parseDimensionList(shape) || parse_element(parser, element) ||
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
                   parse_key(parser, "dtype") || parse_element(parser, spec.element) ||
                   parse_key(parser, "rows") || parser.parseInteger(spec.shape.rows) ||
                   parse_key(parser, "cols") || parser.parseInteger(spec.shape.cols));
  }
  return failure(parse_enum(parser, spec.memory) || parser.parseComma() ||
                 parse_extents(parser, spec.shape, /*before_element=*/true) ||
                 parse_element(parser, spec.element));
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

/// Reads what stands between a tile's angle brackets. Only a multi-tile has a `count`.
TileBufType parse_tile(AsmParser& parser, int64_t* count) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  TileSpec spec;
  if (parse_head(parser, spec)) return {};
  spec.valid = spec.shape;
  llvm::StringSet<> seen;
  while (succeeded(parser.parseOptionalComma())) {
    llvm::StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual() ||
        (count && key == "count" ? parser.parseInteger(*count) : parse_option(parser, key, spec))) {
      return {};
    }
    if (!seen.insert(key).second) {
      parser.emitError(where) << "the key '" << key << "' is given twice";
      return {};
    }
  }
  // Each family's cube reads its left operand in one layout. ptoas ignores what the text says.
  const auto target = parser.getContext()->getLoadedDialect<PtoDialect>()->target;
  if (target && spec.memory == Memory::Left) {
    spec.order = target == chip::Family::A5 ? BlockOrder::ColMajor : BlockOrder::RowMajor;
  }
  return parser.getChecked<TileBufType>(where, parser.getContext(), spec);
}

}  // namespace

Extents TileSpec::box() const {
  constexpr int64_t side = 16;
  if (box_order == BoxOrder::None) return {1, 1};
  if (box_bytes == 1024) return {side, side};
  const int64_t across = std::max<int64_t>(box_bytes / side / element_bytes(), 1);
  return box_order == BoxOrder::RowMajor ? Extents{side, across} : Extents{across, side};
}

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

mlir::Type PtrType::parse(AsmParser& parser) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  mlir::Type element;
  llvm::StringRef space = "gm";
  if (parser.parseLess() || parse_element(parser, element) ||
      (succeeded(parser.parseOptionalComma()) && parser.parseKeyword(&space)) ||
      parser.parseGreater()) {
    return {};
  }
  if (space != "gm") {
    unsupported(parser.emitError(where))
        << "a pointer to '" << space << "' is not supported; use tiles for on-chip memory";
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
  if (parser.parseLess()) return {};
  const TileBufType tile = parse_tile(parser, nullptr);
  return tile && succeeded(parser.parseGreater()) ? tile : TileBufType();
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

mlir::Type MultiTileType::parse(AsmParser& parser) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  if (parser.parseLess()) return {};
  // The slot is a whole tile type, or only what stands between its brackets.
  TileBufType slot;
  int64_t count = 0;
  mlir::Type whole;
  if (const mlir::OptionalParseResult found = parser.parseOptionalType(whole); found.has_value()) {
    if (failed(*found) || parse_key(parser, "count") || parser.parseInteger(count)) return {};
    slot = llvm::dyn_cast<TileBufType>(whole);
    if (!slot) parser.emitError(where) << "expected a tile, got " << whole;
  } else {
    slot = parse_tile(parser, &count);
  }
  if (!slot || parser.parseGreater()) return {};
  return parser.getChecked<MultiTileType>(where, parser.getContext(), slot, count);
}

void MultiTileType::print(mlir::AsmPrinter& printer) const {
  printer << '<' << mlir::Type(getSlot()) << ", count=" << getCount() << '>';
}

LogicalResult MultiTileType::verify(EmitError error, TileBufType /*slot*/, int64_t count) {
  if (count >= 2 && count <= max_slots) return success();
  return error() << "expected a count of 2 to " << max_slots << ", got " << count;
}

mlir::Type LocalArrayType::parse(AsmParser& parser) { return parse_shaped<LocalArrayType>(parser); }
void LocalArrayType::print(mlir::AsmPrinter& printer) const { print_shaped(printer, *this); }
LogicalResult LocalArrayType::verify(EmitError error, llvm::ArrayRef<int64_t> shape,
                                     mlir::Type element) {
  if (shape.empty()) return error() << "expected an array with a size, as in <4xi32>";
  int64_t size = 1;
  for (const int64_t extent : shape) {
    if (failed(verify_array_size(error, extent))) return failure();
    size *= extent;
    if (failed(verify_array_size(error, size))) return failure();
  }
  return element.isInteger(1) ? success() : verify_element(error, element);
}

mlir::Type EventIdArrayType::parse(AsmParser& parser) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  int64_t size = 0;
  if (parser.parseLess() || parser.parseInteger(size) || parser.parseGreater()) return {};
  return parser.getChecked<EventIdArrayType>(where, parser.getContext(), size);
}

void EventIdArrayType::print(mlir::AsmPrinter& printer) const {
  printer << '<' << getSize() << '>';
}

LogicalResult EventIdArrayType::verify(EmitError error, int64_t size) {
  return verify_array_size(error, size);
}

}  // namespace tw::pto
