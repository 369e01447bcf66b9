// The entry's side of tw/launch_by_name.h. The driver writes the code that uses this.
#pragma once

#include <utility>

#include "tw/entry.h"
#include "tw/launch_by_name.h"

namespace tw::compat {

// These give ACL's code.
TILEWRIGHT_COMPAT_API uint32_t refuse_arguments(const char* entry);
TILEWRIGHT_COMPAT_API uint32_t status_of_launch();

template <class T>
bool takes(const AnyArgument& argument) {
  using Form = AnyArgument::Form;
  if (std::is_pointer_v<T>) return argument.form == Form::Pointer;
  if (std::is_integral_v<T> || std::is_enum_v<T>) return argument.form == Form::Integer;
  if (is_element<T>) return argument.form != Form::Pointer;
  return argument.pointer != nullptr;
}

template <class T>
T converted(const AnyArgument& argument) {
  void* pointer = const_cast<void*>(argument.pointer);
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(pointer);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return static_cast<T>(argument.integer);
  } else if constexpr (is_element<T>) {
    return static_cast<T>(argument.number);
  } else {
    return *static_cast<T*>(pointer);
  }
}

template <class... Parameters>
uint32_t launch_by_name(const char* name, void (*stub)(Parameters...), uint32_t blocks,
                        void* stream, const AnyArgument* arguments, size_t count) {
  return [&]<size_t... index>(std::index_sequence<index...>) {
    if (count != sizeof...(index) ||
        !(takes<std::remove_cvref_t<Parameters>>(arguments[index]) && ...)) {
      return refuse_arguments(name);
    }
    configure_launch(blocks, stream);
    [&](std::remove_cvref_t<Parameters>... values) {
      stub(values...);
    }(converted<std::remove_cvref_t<Parameters>>(arguments[index])...);
    return status_of_launch();
  }(std::index_sequence_for<Parameters...>());
}

}  // namespace tw::compat
