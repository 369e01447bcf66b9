// Picks a kernel's tile shapes, buffer depth and block count by trying them.
//
//   auto tuned = tw::autotune(
//       tw::combinations({{"rows", {1, 4, 16}}, {"buffers", {1, 2}}, {"blocks", {8, 48}}}),
//       [](const tw::Config& c) { return tw::Kernel{"softmax", softmax(c["rows"], c["buffers"])};
//       });
//   tuned.launch(stream, {}, in, out);
#pragma once

#include "tilewright/stream.h"

namespace tw {

/// Named integers, from which a kernel is made: `tw::Config{{"tile", 64}, {"buffers", 2}}`.
class TILEWRIGHT_API Config {
 public:
  struct Entry {
    std::string name;
    int64_t value;

    bool operator==(const Entry&) const = default;
  };

  Config(std::initializer_list<Entry> entries) : entries_(entries) {}
  explicit Config(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  /// Throws UsageError for a name that it lacks.
  int64_t operator[](std::string_view name) const;
  const std::vector<Entry>& entries() const { return entries_; }

  bool operator==(const Config&) const = default;

 private:
  std::vector<Entry> entries_;
};

/// "tile=64, buffers=2".
TILEWRIGHT_API std::string to_string(const Config& config);

/// Each way to pick one value for each name.
TILEWRIGHT_API std::vector<Config> combinations(
    const std::vector<std::pair<std::string, std::vector<int64_t>>>& choices);

struct Trial {
  Config config;
  /// Estimated cycles on the model, else the median seconds. Infinite if it was skipped.
  double cost;
  /// Why it was skipped. Empty if it ran.
  std::string reason;
};

struct AutotuneOptions {
  /// How often the clock times each configuration, and how often it runs before that.
  int runs = 4;
  int warmups = 1;
  /// Where results are kept. Empty means a file in the cache.
  std::string file;
};

namespace detail {

/// A count of blocks, or a function that gives it for a configuration. `{}` means the
/// configuration's "blocks", or else one for each core.
struct Grid {
  Grid(Where where = Where::current()) : where(where) {}
  Grid(std::integral auto count, Where where = Where::current())
      : fixed(static_cast<int64_t>(count)), where(where) {}
  template <std::invocable<const Config&> Function>
  Grid(Function function, Where where = Where::current())
      : computed(std::move(function)), where(where) {}

  std::optional<int64_t> fixed;
  std::function<int64_t(const Config&)> computed;
  Where where;
};

/// An `Autotuner` without its kernel's type.
class TILEWRIGHT_API Tuner {
 public:
  Tuner(std::vector<Config> configs, std::function<AnyKernel(const Config&)> make,
        AutotuneOptions options, Where where);

  std::vector<Trial> trials(const Stream& stream, const Grid& grid,
                            std::span<const Argument> arguments) const;
  /// The kernel and its count of blocks.
  std::pair<AnyKernel, int64_t> best(const Stream& stream, const Grid& grid,
                                     std::span<const Argument> arguments) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace detail

/// A kernel that picks its configuration once for each device and set of argument shapes. It is a
/// shared handle, and safe to use from several threads.
template <class K>
class Autotuner {
 public:
  explicit Autotuner(detail::Tuner tuner) : tuner_(std::move(tuner)) {}

  /// As `Stream::launch`, with the best configuration. A launch that has to search for it first
  /// waits for those that use its arguments.
  template <class... Args>
  Report launch(const Stream& stream, const detail::Grid& grid, Args&&... args) const {
    auto [kernel, blocks] = tuner_.best(stream, grid, Untyped<Args...>{detail::argument(args)...});
    return stream.launch(K(std::move(kernel)), {blocks, grid.where}, args...);
  }

  /// Every configuration's result for such a launch, the best first. It writes no argument.
  template <class... Args>
  std::vector<Trial> tune(const Stream& stream, const detail::Grid& grid, Args&&... args) const {
    return tuner_.trials(stream, grid, Untyped<Args...>{detail::argument(args)...});
  }

 private:
  template <class... Args>
  using Untyped = std::array<detail::Argument, sizeof...(Args)>;

  detail::Tuner tuner_;
};

/// `make` returns a configuration's kernel, and is called once for each. If it throws CompileError,
/// that configuration is skipped.
template <std::invocable<const Config&> Make>
auto autotune(std::vector<Config> configs, Make make, AutotuneOptions options = {},
              detail::Where where = detail::Where::current()) {
  using K = std::remove_cvref_t<std::invoke_result_t<Make, const Config&>>;
  static_assert(std::derived_from<K, AnyKernel>, "expected a function that returns a tw::Kernel");
  return Autotuner<K>({std::move(configs), std::move(make), std::move(options), where});
}

}  // namespace tw
