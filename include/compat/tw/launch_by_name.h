// ACLRT_LAUNCH_KERNEL(entry)(blocks, stream, arguments...), in a file that any compiler may build.
//
// CANN generates aclrtlaunch_ENTRY.h from the entry's parameters. Ours needs only its name: the
// caller says what each argument is, and the entry's own file converts it. This is C++11.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

// NOLINTBEGIN(modernize-*): C++11

namespace tw {
namespace compat {

struct AnyArgument {
  enum class Form : uint8_t { Integer, Float, Pointer };

  Form form;
  int64_t integer = 0;
  double number = 0;
  const void* pointer = nullptr;

  template <class T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value,
                                             int>::type = 0>
  explicit AnyArgument(T value)
      : form(Form::Integer),
        integer(static_cast<int64_t>(value)),
        number(static_cast<double>(value)) {}
  explicit AnyArgument(double value) : form(Form::Float), number(value) {}
  /// To device memory, or to the host's copy of a struct that the entry takes by value.
  explicit AnyArgument(const void* value) : form(Form::Pointer), pointer(value) {}
};

}  // namespace compat
}  // namespace tw

#define TILEWRIGHT_DECLARE_LAUNCH(entry)                                                          \
  extern "C" uint32_t tw_launch_##entry(uint32_t, void*, const tw::compat::AnyArgument*, size_t); \
  template <class... Values>                                                                      \
  uint32_t aclrtlaunch_##entry(uint32_t blocks, void* stream, Values... values) {                 \
    const tw::compat::AnyArgument arguments[]{tw::compat::AnyArgument(values)...,                 \
                                              tw::compat::AnyArgument(0)};                        \
    return tw_launch_##entry(blocks, stream, arguments, sizeof...(values));                       \
  }

// NOLINTEND(modernize-*)
