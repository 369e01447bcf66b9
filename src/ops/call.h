// One call of an operation: it checks the arguments, provides the results, and launches kernels.
#pragma once

#include <atomic>

#include "ops/array.h"
#include "ops/kernel.h"
#include "ops/tiling.h"

namespace tw::ops {

/// Whether each block reads all that it needs of an input before it writes the same place.
enum class InPlace : bool { No, Yes };

class Call {
 public:
  Call(std::string_view name, const Stream& stream, Where where);

  const Target& target() const { return target_; }

  /// Throws "NAME: expected EXPECTATION, but x is 4x8 f32 and y is 3 f16".
  [[noreturn]] void fail(std::string_view expectation, std::initializer_list<const Array*> arrays,
                         std::string_view way_out = {}) const;

  Array input(std::string_view name, const Input& given);
  /// An input of f32, f16 or bf16.
  Array floats(std::string_view name, const Input& given);
  /// An input of i32 or i64.
  Array indices(std::string_view name, const Input& given);
  void expect_same_type(const Array& a, const Array& b) const;
  /// Checks the axis, and counts it from the start.
  int64_t axis_of(const Array& array, int64_t axis) const;
  /// Indices along this axis are computed in 32 bits.
  void expect_short_axis(const Array& array, int64_t axis) const;

  /// Where to write a result. If it would disturb an input, that is a temporary array.
  Array output(const Output& given, const Sizes& shape, ElementType element, InPlace in_place,
               std::string_view name = "out");
  Array temporary(const Sizes& shape, ElementType element) const;

  /// Launches `kernel(variant, arguments...)`, which is recorded once for each variant and set of
  /// element types. An argument is an Array, an optional one, an int64_t or a float.
  template <auto kernel, class Variant, class... Args>
  void launch(std::string_view name, const Variant& variant, int64_t blocks, const Args&... args);

  Reports finish();

 private:
  /// The element type of each argument that is present.
  template <size_t count>
  using Signature = std::array<std::optional<ElementType>, count>;
  using Arguments = std::vector<detail::Argument>;

  static ElementType bind(Arguments& arguments, const Array& array);
  static std::optional<ElementType> bind(Arguments& arguments, const std::optional<Array>& array);
  static ElementType bind(Arguments& arguments, int64_t number);
  static ElementType bind(Arguments& arguments, float number);

  template <class Arg>
  static auto parameter(const detail::Handle*& next, std::optional<ElementType> element) {
    if constexpr (std::is_arithmetic_v<Arg>) {
      return detail::Access::make<Scalar<Arg>>(*next++);
    } else if constexpr (std::same_as<Arg, Array>) {
      return AnyTensor(*next++, *element);
    } else {
      return element ? OptionalTensor(std::in_place, *next++, *element) : std::nullopt;
    }
  }

  static AnyKernel record(std::string_view name, const Arguments& arguments,
                          const std::function<void(detail::Handles)>& body);
  void run(const AnyKernel& kernel, int64_t blocks, const Arguments& arguments);

  std::string_view name_;
  const Stream& stream_;
  Where where_;
  Target target_;
  /// The inputs, which the caller keeps alive.
  std::vector<const detail::Strided*> inputs_;
  /// Each temporary result, and where it belongs.
  std::vector<std::pair<Array, Array>> deferred_;
  Reports reports_;
};

/// Copies between arrays of one shape that do not overlap, and converts the elements.
void copy(Call& call, Array from, Array to);
/// `out = x / y`, for arrays of one shape.
void divide(Call& call, Array x, Array y, Array out);

template <auto kernel, class Variant, class... Args>
void Call::launch(std::string_view name, const Variant& variant, int64_t blocks,
                  const Args&... args) {
  if (blocks == 0) return;
  Arguments arguments;
  arguments.reserve(sizeof...(Args));
  const Signature<sizeof...(Args)> signature{bind(arguments, args)...};

  // The list only grows, so it needs no lock that `fork` could leave held.
  struct Recorded {
    Variant variant;
    Signature<sizeof...(Args)> signature;
    AnyKernel kernel_of_variant;
    const Recorded* next;
  };
  static std::atomic<const Recorded*> newest = nullptr;
  for (const Recorded* each = newest; each != nullptr; each = each->next) {
    if (each->variant == variant && each->signature == signature) {
      return run(each->kernel_of_variant, blocks, arguments);
    }
  }

  const auto body = [&](detail::Handles handles) {
    const detail::Handle* next = handles.data();
    auto element = signature.begin();
    // Braces fix the order.
    std::apply(kernel, std::tuple{variant, parameter<Args>(next, *element++)...});
  };
  auto* made = new Recorded{variant, signature, record(name, arguments, body), newest};
  while (!newest.compare_exchange_weak(made->next, made)) {
  }
  run(made->kernel_of_variant, blocks, arguments);
}

}  // namespace tw::ops
