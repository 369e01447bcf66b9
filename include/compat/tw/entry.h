// How an entry gets its arguments. The driver writes the code that uses this.
#pragma once

#include "tw/call.h"

namespace tw::compat {

/// The cores that each block starts.
enum class Cores : uint8_t { Deduced, Vector, Cube, CubeAndVector, CubeAndTwoVectors };

// For `tilewright run`, the device code describes its entry.

struct ParameterType {
  enum class Form : uint8_t { Scalar, Struct, Pointer, PointerToBytes };

  Form form;
  ElementType element;
  bool is_const;
  uint32_t bytes;

  bool operator==(const ParameterType&) const = default;
};

struct Signature {
  const ParameterType* parameters;
  size_t count;
  /// Takes the address of each argument.
  void (*call)(const void* const* arguments);
};

template <class T>
inline constexpr bool is_element = (Element<T> && !std::is_same_v<T, double>) ||
                                   std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <class T>
constexpr ParameterType parameter_type() {
  using Form = ParameterType::Form;
  if constexpr (std::is_pointer_v<T>) {
    using Target = std::remove_cv_t<std::remove_pointer_t<T>>;
    constexpr bool is_const = std::is_const_v<std::remove_pointer_t<T>>;
    if constexpr (is_element<Target> && !std::is_same_v<Target, uint8_t> &&
                  !std::is_same_v<Target, char>) {
      return {Form::Pointer, element_of<Target>, is_const, sizeof(T)};
    } else {
      return {Form::PointerToBytes, ElementType::U8, is_const, sizeof(T)};
    }
  } else if constexpr (std::is_enum_v<T>) {
    return parameter_type<std::underlying_type_t<T>>();
  } else if constexpr (is_element<T>) {
    return {Form::Scalar, element_of<T>, true, sizeof(T)};
  } else {
    static_assert(std::is_class_v<T> || std::is_union_v<T>,
                  "an entry takes pointers, structs, integers, and floats of up to 32 bits");
    return {Form::Struct, ElementType::U8, true, sizeof(T)};
  }
}

template <class Function, Function entry>
struct EntryOf {
  static_assert(sizeof(Function) == 0, "an entry is a function that returns void");
};

template <class... Parameters, void (*entry)(Parameters...)>
struct EntryOf<void (*)(Parameters...), entry> {
  static void call(const void* const* arguments) {
    // Only a list in braces is evaluated in order.
    struct Call {
      explicit Call(Parameters... values) { entry(values...); }
    };
    Call{*static_cast<std::remove_cvref_t<Parameters>*>(const_cast<void*>(*arguments++))...};
  }

  static constexpr ParameterType types[]{parameter_type<std::remove_cvref_t<Parameters>>()..., {}};
  static constexpr Signature signature{types, sizeof...(Parameters), call};
};

template <class... Parameters>
auto as_entry(void (*)(Parameters...)) -> void (*)(Parameters...);

// For `tilewright cc`, the host's copy of each entry is a stub that launches the device's.

struct Stub {
  /// The device code of the stub's file.
  const char* binary;
  /// The mangled name of a class that is local to the entry. It holds the entry's own.
  const char* local_class;
  const char* name;
  /// With a space after each.
  const char* parameter_names;
  Where where;
  Cores cores;
};

struct Arguments {
  /// May be copied as bytes.
  const void* closure;
  size_t bytes;
  void (*call)(const void* closure, void* entry);
  /// For each argument, where it points, if it does.
  const void* const* pointers;
  size_t count;
};

/// As a program starts, before its statics' constructors, which may launch.
TILEWRIGHT_COMPAT_API void register_binary(const char* binary);
/// What stands between <<< and >>>, for this thread's next stub.
TILEWRIGHT_COMPAT_API void configure_launch(int64_t blocks, void* stream);
TILEWRIGHT_COMPAT_API void launch_stub(const Stub& stub, const Arguments& arguments);

/// The second value was once a pointer, and is now a size of UB. The model needs neither.
template <class Unused = int>
void configure(int64_t blocks, Unused /*unused*/ = {}, void* stream = nullptr) {
  configure_launch(blocks, stream);
}

template <class T>
const void* pointer_in(const T& argument) {
  if constexpr (std::is_pointer_v<T>) {
    return const_cast<const void*>(reinterpret_cast<const volatile void*>(argument));
  } else {
    return nullptr;
  }
}

template <class... Parameters>
void launch(const Stub& stub, std::remove_cvref_t<Parameters>... values) {
  auto closure = [=](void* entry) mutable {
    reinterpret_cast<void (*)(Parameters...)>(entry)(values...);
  };
  const auto call = [](const void* copy, void* entry) {
    (*static_cast<decltype(closure)*>(const_cast<void*>(copy)))(entry);
  };
  const void* const pointers[]{pointer_in(values)..., nullptr};
  launch_stub(stub, {&closure, sizeof(closure), call, pointers, sizeof...(values)});
}

}  // namespace tw::compat
