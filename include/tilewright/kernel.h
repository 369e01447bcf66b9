// Kernels: recorded from a function or loaded from a file, and printed at any stage.
#pragma once

#include <functional>

#include "tilewright/buffer.h"
#include "tilewright/values.h"

namespace tw {
namespace runtime {
class Program;
}

/// A form of a kernel that can be printed.
enum class Stage : uint8_t {
  Tile,     ///< Tile IR, which `load` reads back.
  Pto,      ///< The `.pto` text for an Ascend NPU.
  Llvm,     ///< The optimised LLVM IR for this CPU.
  PtoCpp,   ///< C++ for the PTO library, which CANN's compiler takes.
  AscendC,  ///< Ascend C, which it takes too. The only form for the 310P.
};

/// How PTO and its C++ are made.
struct EmitOptions {
  /// Gives a .pto or buffer-level kernel the flags and barriers that it lacks. A tile kernel always
  /// gets them.
  bool insert_sync = false;
  /// Makes that sync right for arguments that overlap.
  bool may_alias = false;
};

/// What a kernel takes at one position.
struct Parameter {
  ElementType element;
  /// 0 for a scalar. A .pto kernel's pointer has rank 1, and takes a contiguous view of any shape.
  int rank = 0;
  bool is_written = false;
};

namespace detail {

using Argument = std::variant<Literal, RawView>;

template <Number T>
Argument argument(T number) {
  return Literal::of(number);
}
template <class T>
Argument argument(const View<T>& view) {
  return Impl::of(view);
}
template <class T>
Argument argument(Buffer<T>& buffer) {
  return argument(buffer.view(buffer.size()));
}
template <class T>
Argument argument(const Buffer<T>& buffer) {
  return argument(buffer.view(buffer.size()));
}

/// What a parameter of a kernel function declares, and which arguments it accepts.
template <class P>
struct Declared {
  static_assert(std::is_void_v<P>,
                "a kernel's parameters are tw::Tensor<T> and tw::Scalar<T>; pass values that are "
                "known when it is recorded as template arguments or captures");
};

template <class T>
struct Declared<Scalar<T>> {
  static constexpr Parameter parameter{element_type_of<T>};
  template <class A, class N = std::remove_cvref_t<A>>
  static constexpr bool accepts = Number<N> && (std::integral<N> || !std::integral<T>);
};

template <class T>
struct Declared<Tensor<T>> {
  using Plain = std::remove_const_t<T>;
  static constexpr Parameter parameter{element_type_of<Plain>, 1, !std::is_const_v<T>};
  template <class A>
  static constexpr bool accepts =
      std::same_as<std::remove_cvref_t<A>, View<T>> ||
      std::same_as<std::remove_cvref_t<A>, View<Plain>> ||
      std::same_as<std::remove_reference_t<A>, Buffer<Plain>> ||
      (std::is_const_v<T> && std::same_as<std::remove_cvref_t<A>, Buffer<Plain>>);
};

}  // namespace detail

/// A kernel whose parameters are known only at run time. Kernels are immutable shared handles.
class TILEWRIGHT_API AnyKernel {
 public:
  explicit AnyKernel(std::shared_ptr<const runtime::Program> program) : impl_(std::move(program)) {}

  /// Reads a kernel file, tile IR or a .pto file, or builds PTO C++ or Ascend C to run as native
  /// code. The name may be left out if the file holds one kernel.
  static AnyKernel load(const std::string& path, std::string_view name = {});

  const std::string& name() const;
  std::span<const Parameter> parameters() const;

  /// The kernel as text. `soc` is the chip for PTO and its C++; empty means TILEWRIGHT_SOC, else
  /// Ascend910B1.
  std::string emit(Stage stage, std::string_view soc = {}, const EmitOptions& options = {}) const;

  /// Compiles now, or loads from the cache, so that the first launch does not have to.
  void compile(const Device& device) const;

 protected:
  AnyKernel(std::string_view name, std::span<const Parameter> declared,
            const std::function<void(detail::Handles)>& body, detail::Where where);
  void check_signature(std::span<const Parameter> declared, detail::Where where) const;
  AnyKernel with_layouts_of(std::span<const detail::Argument> arguments) const;

 private:
  friend detail::Impl;
  std::shared_ptr<const runtime::Program> impl_;
};

/// Writes a kernel file, from which `load` reads each kernel by its name.
TILEWRIGHT_API void save_kernels(const std::string& path, const std::vector<AnyKernel>& kernels);
/// Every kernel of a kernel file, of tile IR or of a .pto file.
TILEWRIGHT_API std::vector<AnyKernel> load_kernels(const std::string& path);

template <class Signature>
class Kernel;

/// A kernel whose launches are type-checked by the C++ compiler: `tw::Kernel{"name", function}`.
template <class... Params>
class Kernel<void(Params...)> : public AnyKernel {
 public:
  /// Runs the function once to record it. Throws CompileError at the line of a mistake.
  template <std::invocable<Params...> Function>
  Kernel(std::string_view name, Function&& function, detail::Where where = detail::Where::current())
      : AnyKernel(
            name, declared,
            [&](detail::Handles handles) {
              std::apply(function, detail::Access::make_tuple<Params...>(handles));
            },
            where) {}

  /// Throws UsageError unless the kernel has these parameters.
  explicit Kernel(AnyKernel kernel, detail::Where where = detail::Where::current())
      : AnyKernel(std::move(kernel)) {
    check_signature(declared, where);
  }

  static Kernel load(const std::string& path, std::string_view name = {},
                     detail::Where where = detail::Where::current()) {
    return Kernel(AnyKernel::load(path, name), where);
  }

  /// This kernel with the shapes and strides of these arguments fixed. Code for an NPU then needs
  /// no size parameters, and no edge handling where tiles fit. Scalars stay parameters.
  template <class... Args>
  Kernel specialize(Args&&... args) const {
    return Kernel(with_layouts_of(checked(args...)));
  }

 private:
  friend class Stream;

  template <class... Args>
  static std::array<detail::Argument, sizeof...(Args)> checked(Args&... args) {
    static_assert(sizeof...(Args) == sizeof...(Params),
                  "expected one argument for each of the kernel's parameters");
    if constexpr (sizeof...(Args) == sizeof...(Params)) {
      static_assert((detail::Declared<Params>::template accepts<Args> && ...),
                    "an argument does not match its parameter: Tensor<T> takes a Buffer or View of "
                    "T (not const, unless T is), and Scalar<T> a number (an integer, if T is one)");
    }
    return {detail::argument(args)...};
  }

  static constexpr std::array<Parameter, sizeof...(Params)> declared{
      detail::Declared<Params>::parameter...};
};

namespace detail {

template <class Function>
struct SignatureOf {
  static_assert(std::is_void_v<Function>,
                "expected a function whose parameters have their types written out, not auto");
};

template <class Function>
  requires requires(Function function) { std::function{function}; }
struct SignatureOf<Function> : SignatureOf<decltype(std::function{std::declval<Function>()})> {};

template <class Result, class... Params>
struct SignatureOf<std::function<Result(Params...)>> {
  static_assert(std::is_void_v<Result>, "a kernel returns nothing; store its results in a tensor");
  using type = void(std::remove_cvref_t<Params>...);
};

}  // namespace detail

template <class Function>
Kernel(std::string_view, Function) -> Kernel<typename detail::SignatureOf<Function>::type>;

}  // namespace tw
