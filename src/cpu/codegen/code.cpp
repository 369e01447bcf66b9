#include "cpu/codegen/code.h"

#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/TypeUtilities.h>

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;
namespace LLVM = mlir::LLVM;  // NOLINT(readability-identifier-naming)
using mlir::Type;
using mlir::VectorType;

unsigned element_bytes(Type type) {
  const Type element = mlir::getElementTypeOrSelf(type);
  return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() / 8 : sizeof(uint64_t);
}

bool is_integer_zero(Value value) { return mlir::matchPattern(value, mlir::m_Zero()); }
bool is_integer_one(Value value) { return mlir::matchPattern(value, mlir::m_One()); }

}  // namespace

int width_of(Value value) {
  const auto vector = llvm::dyn_cast<VectorType>(value.getType());
  return vector ? static_cast<int>(vector.getNumElements()) : 1;
}

bool holds_floats(Value value) { return mlir::getElementTypeOrSelf(value).isFloat(); }

Code::Code(LLVM::LLVMFuncOp function, const Target& target)
    : ImplicitLocOpBuilder(function.getLoc(), function.getContext()),
      function_(function),
      target_(target) {
  setInsertionPointToEnd(function.addEntryBlock(*this));
}

Type Code::like(Value model, Type element) {
  return is_vector(model) ? VectorType::get(width_of(model), element) : element;
}

Value Code::constant(mlir::TypedAttr attribute) {
  Value& known = constants_[attribute];
  if (!known) {
    const InsertionGuard guard(*this);
    setInsertionPointToStart(&function_.front());
    known = arith::ConstantOp::create(*this, attribute);
  }
  return known;
}

Value Code::constant(Type type, Term number) {
  const Type element = mlir::getElementTypeOrSelf(type);
  mlir::TypedAttr scalar;
  if (element.isFloat()) {
    const auto* whole = std::get_if<int64_t>(&number);
    scalar = getFloatAttr(element, whole ? static_cast<double>(*whole) : std::get<double>(number));
  } else {
    const llvm::APInt bits(64, std::get<int64_t>(number));
    scalar = getIntegerAttr(element, bits.zextOrTrunc(element.getIntOrFloatBitWidth()));
  }
  const auto vector = llvm::dyn_cast<VectorType>(type);
  if (!vector) return constant(scalar);
  return constant(mlir::DenseElementsAttr::get(vector, llvm::ArrayRef<mlir::Attribute>(scalar)));
}

Value Code::steps(Type element, int width) {
  llvm::SmallVector<llvm::APInt> lanes;
  for (int i = 0; i < width; ++i)
    lanes.emplace_back(element.getIntOrFloatBitWidth(), i, false, true);
  return constant(mlir::DenseElementsAttr::get(VectorType::get(width, element), lanes));
}

Value Code::first_lanes(int active, int width) {
  llvm::SmallVector<bool> lanes(active, true);
  lanes.resize(width, false);
  return constant(mlir::DenseElementsAttr::get(VectorType::get(width, getI1Type()), lanes));
}

Value Code::spread(Value value, int width) {
  if (is_vector(value)) return value;
  const auto type = VectorType::get(width, value.getType());
  if (mlir::Attribute known; mlir::matchPattern(value, mlir::m_Constant(&known))) {
    return constant(mlir::DenseElementsAttr::get(type, known));
  }
  return mlir::vector::BroadcastOp::create(*this, type, value);
}

Values Code::unify(llvm::ArrayRef<Term> terms) {
  Value model;
  for (const Term& term : terms) {
    const auto* value = std::get_if<Value>(&term);
    if (value != nullptr && (!model || is_vector(*value))) model = *value;
  }
  return llvm::map_to_vector(terms, [&](const Term& term) {
    const auto* value = std::get_if<Value>(&term);
    if (value == nullptr) return constant(model.getType(), term);
    return is_vector(model) ? spread(*value, width_of(model)) : *value;
  });
}

Value Code::bitcast(Value value, Type element) {
  if (mlir::getElementTypeOrSelf(value) == element) return value;
  return convert<arith::BitcastOp>(value, element);
}

Value Code::resize(Value value, unsigned bits, bool is_signed) {
  const unsigned from = mlir::getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (from == bits) return value;
  const Type to = getIntegerType(bits);
  if (from > bits) return convert<arith::TruncIOp>(value, to);
  return is_signed ? convert<arith::ExtSIOp>(value, to) : convert<arith::ExtUIOp>(value, to);
}

// Addresses are mostly sums of zeros and products of ones, which are dropped here at no cost.
Value Code::add(Term a, Term b) {
  const Values v = unify({a, b});
  if (holds_floats(v[0])) return make<arith::AddFOp>(v[0], v[1]);
  if (is_integer_zero(v[0])) return v[1];
  return is_integer_zero(v[1]) ? v[0] : make<arith::AddIOp>(v[0], v[1]);
}

Value Code::sub(Term a, Term b) {
  const Values v = unify({a, b});
  return holds_floats(v[0]) ? make<arith::SubFOp>(v[0], v[1]) : make<arith::SubIOp>(v[0], v[1]);
}

Value Code::mul(Term a, Term b) {
  const Values v = unify({a, b});
  if (holds_floats(v[0])) return make<arith::MulFOp>(v[0], v[1]);
  return is_integer_zero(v[0]) || is_integer_one(v[1]) ? v[0] : make<arith::MulIOp>(v[0], v[1]);
}

Value Code::fma(Term a, Term b, Term c) { return make<mlir::math::FmaOp>(a, b, c); }

Value Code::test(IntTest test, Term a, Term b) {
  const Values v = unify({a, b});
  return arith::CmpIOp::create(*this, test, v[0], v[1]);
}

Value Code::test(FloatTest test, Term a, Term b) {
  const Values v = unify({a, b});
  return arith::CmpFOp::create(*this, test, v[0], v[1]);
}

Value Code::select(Value mask, Term on_true, Term on_false) {
  Values v = unify({on_true, on_false});
  if (is_vector(mask)) v = {spread(v[0], width_of(mask)), spread(v[1], width_of(mask))};
  return arith::SelectOp::create(*this, mask, v[0], v[1]);
}

Value Code::lane(Value vector, int index) {
  return mlir::vector::ExtractOp::create(*this, vector, index);
}

Value Code::part(Value vector, int first, int width) {
  if (width == width_of(vector)) return vector;
  return mlir::vector::ShuffleOp::create(*this, vector, vector,
                                         llvm::to_vector(llvm::seq<int64_t>(first, first + width)));
}

Value Code::shuffle(Value a, Value b, llvm::function_ref<int(int)> source) {
  llvm::SmallVector<int64_t> order;
  for (int lane = 0; lane < width_of(a); ++lane) order.push_back(source(lane));
  return mlir::vector::ShuffleOp::create(*this, a, b, order);
}

Value Code::concat(mlir::ValueRange vectors) {
  if (vectors.size() == 1) return vectors[0];
  const Value low = concat(vectors.take_front(vectors.size() / 2));
  const Value high = concat(vectors.drop_front(vectors.size() / 2));
  return mlir::vector::ShuffleOp::create(
      *this, low, high, llvm::to_vector(llvm::seq<int64_t>(width_of(low) + width_of(high))));
}

Value Code::any(Value mask) {
  if (!is_vector(mask)) return mask;
  return mlir::vector::ReductionOp::create(*this, mlir::vector::CombiningKind::OR, mask);
}

Value Code::advance(Value pointer, Type element, Value count) {
  if (!is_vector(count) && is_integer_zero(count)) return pointer;
  return LLVM::GEPOp::create(*this, like(count, pointer_type()), element, pointer,
                             mlir::ValueRange(count));
}

Value Code::advance_bytes(Value pointer, int64_t bytes) {
  return advance(pointer, getI8Type(), index(bytes));
}

Value Code::to_integer(Value pointer) {
  return LLVM::PtrToIntOp::create(*this, getI64Type(), pointer);
}

Value Code::load(Type type, Value pointer) {
  return LLVM::LoadOp::create(*this, type, pointer, element_bytes(type));
}

void Code::store(Value value, Value pointer) {
  LLVM::StoreOp::create(*this, value, pointer, element_bytes(value.getType()));
}

void Code::prefetch(Value pointer, int64_t bytes, Cache into) {
  for (int64_t offset = 0; offset < bytes; offset += abi::cache_line) {
    LLVM::Prefetch::create(*this, advance_bytes(pointer, offset), /*rw=*/0,
                           /*hint=*/into == Cache::First ? 3 : 2, /*cache=*/1);
  }
}

Value Code::stack(int64_t bytes) {
  const InsertionGuard guard(*this);
  const Value size = index(bytes);
  setInsertionPointAfterValue(size);
  return LLVM::AllocaOp::create(*this, pointer_type(), getI8Type(), size, /*alignment=*/16);
}

Value Code::variable(int64_t initial) {
  const InsertionGuard guard(*this);
  const Value pointer = stack(sizeof initial);
  setInsertionPointAfterValue(pointer);
  store(arith::ConstantOp::create(*this, getI64IntegerAttr(initial)), pointer);
  return pointer;
}

Value Code::text(llvm::StringRef contents) {
  LLVM::GlobalOp& global = texts_[contents];
  if (!global) {
    const InsertionGuard guard(*this);
    setInsertionPoint(function_);
    const std::string terminated = contents.str() + '\0';
    global =
        LLVM::GlobalOp::create(*this, LLVM::LLVMArrayType::get(getI8Type(), terminated.size()),
                               /*isConstant=*/true, LLVM::Linkage::Private,
                               "text" + std::to_string(texts_.size()), getStringAttr(terminated));
  }
  return LLVM::AddressOfOp::create(*this, global);
}

Value Code::call(llvm::StringRef service, llvm::ArrayRef<Term> arguments, Type result) {
  const Values values = llvm::map_to_vector(arguments, [&](const Term& term) {
    const auto* value = std::get_if<Value>(&term);
    return value != nullptr ? *value : constant(getI64Type(), term);
  });
  auto callee = mlir::SymbolTable::lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
      function_, getStringAttr(service));
  if (!callee) {
    const InsertionGuard guard(*this);
    setInsertionPoint(function_);
    const auto types = llvm::to_vector(mlir::ValueRange(values).getTypes());
    callee = LLVM::LLVMFuncOp::create(
        *this, service,
        LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(getContext()),
                                    types));
    // Keeps registers, and the straight path, for the loops around the call.
    callee.setPassthroughAttr(getStrArrayAttr({"cold"}));
    callee.setNoUnwind(true);
  }
  return LLVM::CallOp::create(*this, callee, values).getResult();
}

Value Code::intrinsic(llvm::StringRef name, Type result, const Values& operands) {
  return LLVM::CallIntrinsicOp::create(*this, result, getStringAttr(name), operands).getResult(0);
}

void Code::exit() {
  LLVM::UndefOp::create(*this, getI1Type())->setAttr(exit_attribute, getUnitAttr());
}

Values Code::loop(Value end, int64_t step, const Values& initial, LoopBody body) {
  auto op = mlir::scf::ForOp::create(*this, index(0), end, index(step), initial,
                                     [](OpBuilder&, mlir::Location, Value, mlir::ValueRange) {});
  const InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBody());
  mlir::scf::YieldOp::create(*this, body(op.getInductionVar(), Values(op.getRegionIterArgs())));
  return op.getResults();
}

Values Code::loop(int64_t end, int64_t step, const Values& initial, LoopBody body) {
  if (end <= 0) return initial;
  return end <= step ? body(index(0), initial) : loop(index(end), step, initial, body);
}

void Code::loop(int64_t end, int64_t step, llvm::function_ref<void(Value)> body) {
  loop(end, step, {}, [&](Value i, const Values&) {
    body(i);
    return Values();
  });
}

Values Code::branch(Value condition, mlir::TypeRange results, Arm then_arm, Arm else_arm) {
  auto op = mlir::scf::IfOp::create(*this, results, condition, /*addThenBlock=*/false,
                                    /*addElseBlock=*/false);
  const InsertionGuard guard(*this);
  createBlock(&op.getThenRegion());
  mlir::scf::YieldOp::create(*this, then_arm());
  createBlock(&op.getElseRegion());
  mlir::scf::YieldOp::create(*this, else_arm());
  return op.getResults();
}

void Code::branch(Value condition, llvm::function_ref<void()> then_arm,
                  llvm::function_ref<void()> else_arm) {
  const auto run = [](llvm::function_ref<void()> arm) {
    if (arm) arm();
    return Values();
  };
  branch(condition, {}, [&] { return run(then_arm); }, [&] { return run(else_arm); });
}

}  // namespace tw::cpu
