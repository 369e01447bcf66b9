#include "ir/tile/types.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

#include "support/text.h"

namespace tw::tile {
namespace {

using mlir::ShapedType;
using EmitError = llvm::function_ref<mlir::InFlightDiagnostic()>;

std::optional<ElementType> from_mlir(mlir::Type type) {
  if (type.isF32()) return ElementType::F32;
  if (type.isF16()) return ElementType::F16;
  if (type.isBF16()) return ElementType::BF16;
  if (type.isF64()) return ElementType::F64;
  if (llvm::isa<mlir::Float8E4M3FNType>(type)) return ElementType::F8E4M3;
  if (llvm::isa<mlir::Float8E5M2Type>(type)) return ElementType::F8E5M2;
  if (llvm::isa<mlir::Float8E8M0FNUType>(type)) return ElementType::F8E8M0;
  if (type.isSignlessInteger(1)) return ElementType::Mask;
  if (!type.isSignlessInteger() && !type.isUnsignedInteger()) return std::nullopt;
  const bool is_signed = type.isSignlessInteger();
  switch (type.getIntOrFloatBitWidth()) {
    case 8: return is_signed ? ElementType::I8 : ElementType::U8;
    case 16: return is_signed ? ElementType::I16 : ElementType::U16;
    case 32: return is_signed ? ElementType::I32 : ElementType::U32;
    case 64: return is_signed ? ElementType::I64 : ElementType::U64;
    default: return std::nullopt;
  }
}

mlir::LogicalResult verify_array(EmitError error, llvm::StringRef noun, size_t rank,
                                 mlir::Type element) {
  if (rank < 1 || rank > max_rank) {
    return error() << "expected a " << noun << " of rank 1 to " << max_rank << ", got rank "
                   << rank;
  }
  if (!is_element_type(element)) {
    return error() << "a " << noun << " cannot hold " << element
                   << "; use f64, f32, f16, bf16, f8E4M3FN, f8E5M2, f8E8M0FNU, i8 to i64, ui8 to "
                      "ui64, or i1";
  }
  return mlir::success();
}

std::string extent_text(int64_t extent) {
  return ShapedType::isDynamic(extent) ? "?" : std::to_string(extent);
}

std::string extents_text(llvm::ArrayRef<int64_t> extents, std::string_view separator) {
  return list_text(llvm::map_range(extents, extent_text), separator);
}

mlir::ParseResult parse_strides(mlir::AsmParser& parser, llvm::SmallVector<int64_t>& strides) {
  if (parser.parseKeyword("strides") || parser.parseEqual()) return mlir::failure();
  return parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Square, [&] {
    strides.push_back(ShapedType::kDynamic);
    return parser.parseOptionalQuestion() ? parser.parseInteger(strides.back()) : mlir::success();
  });
}

}  // namespace

bool is_element_type(mlir::Type type) { return from_mlir(type).has_value(); }

mlir::Type to_mlir(mlir::MLIRContext* context, ElementType type) {
  switch (type) {
    case ElementType::F32: return mlir::Float32Type::get(context);
    case ElementType::F16: return mlir::Float16Type::get(context);
    case ElementType::BF16: return mlir::BFloat16Type::get(context);
    case ElementType::F64: return mlir::Float64Type::get(context);
    case ElementType::F8E4M3: return mlir::Float8E4M3FNType::get(context);
    case ElementType::F8E5M2: return mlir::Float8E5M2Type::get(context);
    case ElementType::F8E8M0: return mlir::Float8E8M0FNUType::get(context);
    case ElementType::Mask: return mlir::IntegerType::get(context, 1);
    default:
      return mlir::IntegerType::get(
          context, 8 * size_of(type),
          is_unsigned(type) ? mlir::IntegerType::Unsigned : mlir::IntegerType::Signless);
  }
}

mlir::Type element_of(mlir::Type type) {
  if (auto tile = llvm::dyn_cast<TileType>(type)) return tile.getElementType();
  if (auto tensor = llvm::dyn_cast<TensorType>(type)) return tensor.getElementType();
  return type;
}

ElementType element_type_of(mlir::Type type) {
  if (auto element = from_mlir(element_of(type))) return *element;
  llvm_unreachable("the verifier admits only our element types");
}

llvm::ArrayRef<int64_t> shape_of(mlir::Type type) {
  auto tile = llvm::dyn_cast<TileType>(type);
  return tile ? tile.getShape() : llvm::ArrayRef<int64_t>{};
}

mlir::Type with_element(mlir::Type type, ElementType element) {
  const mlir::Type scalar = to_mlir(type.getContext(), element);
  return llvm::isa<TileType>(type) ? TileType::get(shape_of(type), scalar) : scalar;
}

std::string describe(mlir::Type type) {
  const std::string_view element = to_string(element_type_of(type));
  if (auto tensor = llvm::dyn_cast<TensorType>(type)) {
    return cat(extents_text(tensor.getShape(), "x"), "x", element, " tensor");
  }
  return llvm::isa<TileType>(type) ? cat(shape_text(shape_of(type)), "x", element) : cat(element);
}

int64_t TileType::getNumElements() const { return ShapedType::getNumElements(getShape()); }

mlir::LogicalResult TileType::verify(EmitError error, llvm::ArrayRef<int64_t> shape,
                                     mlir::Type element) {
  if (failed(verify_array(error, "tile", shape.size(), element))) return mlir::failure();
  int64_t lanes = 1;
  for (const int64_t extent : shape) {
    if (extent < 1) {
      return error() << "expected every extent of a tile to be at least 1, got "
                     << shape_text(shape);
    }
    if (extent > max_tile_elements / lanes) {
      return error() << "a " << shape_text(shape) << " tile is over the limit of "
                     << max_tile_elements << " elements; loop over smaller tiles";
    }
    lanes *= extent;
  }
  return mlir::success();
}

TensorType TensorType::getDynamic(int64_t rank, mlir::Type element) {
  const llvm::SmallVector<int64_t> unknown(rank, ShapedType::kDynamic);
  return get(unknown, element, unknown);
}

mlir::LogicalResult TensorType::verify(EmitError error, llvm::ArrayRef<int64_t> shape,
                                       mlir::Type element, llvm::ArrayRef<int64_t> strides) {
  if (strides.size() != shape.size()) {
    return error() << "expected " << count_text(shape.size(), "stride")
                   << ", one for each axis, got " << strides.size();
  }
  return verify_array(error, "tensor", shape.size(), element);
}

mlir::Type TileDialect::parseType(mlir::DialectAsmParser& parser) const {
  const bool is_tensor = succeeded(parser.parseOptionalKeyword("tensor"));
  llvm::SmallVector<int64_t> shape;
  mlir::Type element;
  if ((is_tensor && parser.parseLess()) ||
      parser.parseDimensionList(shape, /*allowDynamic=*/is_tensor) || parser.parseType(element)) {
    return {};
  }
  const auto error = [&] { return parser.emitError(parser.getNameLoc()); };
  if (!is_tensor) {
    // MLIR has taken the opening bracket, and would skip whatever is left before the closing one.
    if (parser.parseGreater() || failed(TileType::verify(error, shape, element))) return {};
    return TileType::get(shape, element);
  }

  llvm::SmallVector<int64_t> strides;
  if (failed(parser.parseOptionalComma())) {
    strides.assign(shape.size(), ShapedType::kDynamic);
  } else if (parse_strides(parser, strides)) {
    return {};
  }
  if (parser.parseGreater() || failed(TensorType::verify(error, shape, element, strides))) {
    return {};
  }
  return TensorType::get(shape, element, strides);
}

void TileDialect::printType(mlir::Type type, mlir::DialectAsmPrinter& printer) const {
  auto tensor = llvm::dyn_cast<TensorType>(type);
  if (!tensor) {
    printer << shape_text(shape_of(type)) << "x" << element_of(type);
    return;
  }
  printer << "tensor<" << extents_text(tensor.getShape(), "x") << "x" << tensor.getElementType();
  if (!llvm::all_of(tensor.getStrides(), ShapedType::isDynamic)) {
    printer << ", strides = [" << extents_text(tensor.getStrides(), ", ") << "]";
  }
  printer << ">";
}

}  // namespace tw::tile
