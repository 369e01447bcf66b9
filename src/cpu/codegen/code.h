// A terse way to write the `scf`, `arith`, `vector` and `llvm` operations of a kernel's function.
//
// An operand may be a vector, a scalar or a C++ number. Scalars and numbers are spread to match the
// other operands, so one piece of code serves every width.
#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

#include <variant>

#include "cpu/abi.h"
#include "cpu/target.h"

namespace tw::cpu {

using mlir::Value;
using Values = llvm::SmallVector<Value>;
using IntTest = mlir::arith::CmpIPredicate;
using FloatTest = mlir::arith::CmpFPredicate;

/// A value, or a number that takes its type from the other operands.
struct Term : std::variant<Value, int64_t, double> {
  Term(Value value) : variant(value) {}
  Term(std::integral auto number) : variant(static_cast<int64_t>(number)) {}
  Term(std::floating_point auto number) : variant(static_cast<double>(number)) {}
};

/// The lanes in a vector; 1 for a scalar.
int width_of(Value value);
inline bool is_vector(Value value) { return llvm::isa<mlir::VectorType>(value.getType()); }
bool holds_floats(Value value);

/// Marks an operation after which the function returns. `scf` has no early exit, so the pipeline
/// adds the return once there are plain branches.
inline constexpr llvm::StringLiteral exit_attribute = "tilewright.exit";

class Code : public mlir::ImplicitLocOpBuilder {
 public:
  Code(mlir::LLVM::LLVMFuncOp function, const Target& target);

  const Target& target() const { return target_; }

  /// `element`, as a vector if `model` is one.
  static mlir::Type like(Value model, mlir::Type element);
  mlir::Type pointer_type() { return mlir::LLVM::LLVMPointerType::get(getContext()); }

  Value constant(mlir::TypedAttr attribute);
  Value constant(mlir::Type type, Term number);
  Value index(int64_t number) { return constant(getI64Type(), number); }
  /// The vector 0, 1, 2...
  Value steps(mlir::Type element, int width);
  /// A vector of `width` in which the first `active` lanes are set.
  Value first_lanes(int active, int width);
  /// A scalar in every lane. A vector stays as it is.
  Value spread(Value value, int width);

  template <class Op, class... Terms>
  Value make(Terms... terms) {
    const Values operands = unify({Term(terms)...});
    return Op::create(*this, mlir::TypeRange(operands[0].getType()), operands);
  }
  /// An operation that changes the element type.
  template <class Op>
  Value convert(Value value, mlir::Type element) {
    return Op::create(*this, like(value, element), value);
  }
  Value bitcast(Value value, mlir::Type element);
  /// Extends or truncates an integer.
  Value resize(Value value, unsigned bits, bool is_signed);

  // On floats or integers.
  Value add(Term a, Term b);
  Value sub(Term a, Term b);
  Value mul(Term a, Term b);

  Value fma(Term a, Term b, Term c);
  Value bit_and(Term a, Term b) { return make<mlir::arith::AndIOp>(a, b); }
  Value bit_or(Term a, Term b) { return make<mlir::arith::OrIOp>(a, b); }
  Value bit_xor(Term a, Term b) { return make<mlir::arith::XOrIOp>(a, b); }
  Value bit_not(Value a) { return bit_xor(a, -1); }
  Value test(IntTest test, Term a, Term b);
  Value test(FloatTest test, Term a, Term b);
  Value is_nan(Value a) { return test(FloatTest::UNO, a, a); }
  Value select(Value mask, Term on_true, Term on_false);

  Value lane(Value vector, int index);
  Value part(Value vector, int first, int width);
  /// A vector like a. `source` gives each lane's place in a and b, end to end.
  Value shuffle(Value a, Value b, llvm::function_ref<int(int lane)> source);
  Value concat(mlir::ValueRange vectors);
  /// Whether any lane of a mask is set.
  Value any(Value mask);

  Value advance(Value pointer, mlir::Type element, Value count);
  Value advance_bytes(Value pointer, int64_t bytes);
  Value to_integer(Value pointer);
  Value load(mlir::Type type, Value pointer);
  void store(Value value, Value pointer);
  enum class Cache : uint8_t { First, Second };
  /// One prefetch for each cache line's worth of bytes.
  void prefetch(Value pointer, int64_t bytes, Cache into);
  /// Stack memory that lives as long as the function.
  Value stack(int64_t bytes);
  /// A pointer to an i64 on the stack, which has this value when the function starts.
  Value variable(int64_t initial);
  /// A constant C string.
  Value text(llvm::StringRef contents);
  /// Calls one of the services of abi.h. Numbers are passed as 64-bit integers.
  Value call(llvm::StringRef service, llvm::ArrayRef<Term> arguments, mlir::Type result = nullptr);
  Value intrinsic(llvm::StringRef name, mlir::Type result, const Values& operands);
  /// Returns from the kernel. It must be the last thing in an arm of a branch.
  void exit();

  using LoopBody = llvm::function_ref<Values(Value index, const Values& carried)>;
  Values loop(Value end, int64_t step, const Values& initial, LoopBody body);
  /// With no trips or one, there is no loop.
  Values loop(int64_t end, int64_t step, const Values& initial, LoopBody body);
  void loop(int64_t end, int64_t step, llvm::function_ref<void(Value index)> body);

  using Arm = llvm::function_ref<Values()>;
  Values branch(Value condition, mlir::TypeRange results, Arm then_arm, Arm else_arm);
  void branch(Value condition, llvm::function_ref<void()> then_arm,
              llvm::function_ref<void()> else_arm = {});

 private:
  Values unify(llvm::ArrayRef<Term> terms);

  mlir::LLVM::LLVMFuncOp function_;
  const Target& target_;
  llvm::DenseMap<mlir::Attribute, Value> constants_;
  llvm::StringMap<mlir::LLVM::GlobalOp> texts_;
};

}  // namespace tw::cpu
