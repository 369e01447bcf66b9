// Configurations, and what a tuner remembers in this process. src/runtime/tuning has the search.

#include "tilewright/autotune.h"

#include <map>

#include "api/blame.h"
#include "runtime/tuning/search.h"
#include "support/text.h"

namespace tw {
namespace {

std::optional<int64_t> find(const Config& config, std::string_view name) {
  const auto entry = std::ranges::find(config.entries(), name, &Config::Entry::name);
  return entry != config.entries().end() ? std::optional(entry->value) : std::nullopt;
}

const runtime::Device& device_of(const Stream& stream) {
  return *detail::Impl::of(stream)->device();
}

int64_t blocks_of(const detail::Grid& grid, const Config& config, const Stream& stream) {
  if (grid.computed) return grid.computed(config);
  const std::optional<int64_t> own = find(config, "blocks");
  if (grid.fixed && own) {
    throw UsageError(
        "autotune: the configurations choose the number of blocks, so pass {} in its place",
        Location::from(grid.where));
  }
  return grid.fixed.value_or(own.value_or(device_of(stream).cores()));
}

}  // namespace

int64_t Config::operator[](std::string_view name) const {
  if (const std::optional<int64_t> value = find(*this, name)) return *value;
  throw UsageError(cat("autotune: the configuration {", to_string(*this), "} has no '", name, "'"));
}

std::string to_string(const Config& config) {
  const auto text = [](const Config::Entry& entry) { return cat(entry.name, "=", entry.value); };
  return list_text(llvm::map_range(config.entries(), text), ", ");
}

std::vector<Config> combinations(
    const std::vector<std::pair<std::string, std::vector<int64_t>>>& choices) {
  std::vector<Config> configs(1, Config(std::vector<Config::Entry>()));
  for (const auto& [name, values] : choices) {
    for (const Config& start : std::exchange(configs, {})) {
      for (const int64_t value : values) {
        std::vector<Config::Entry> entries = start.entries();
        entries.push_back({name, value});
        configs.emplace_back(std::move(entries));
      }
    }
  }
  return configs;
}

namespace detail {

std::vector<Score> tune(const Stream& stream, const Search& search, Where where) {
  return api::blaming(where,
                      [&] { return runtime::tuning::tune(Impl::of(stream)->device(), search); });
}

/// No lock is held while recording or searching. Two threads may both do one, which is harmless.
class Tuner::State {
 public:
  using Recorded = decltype(Candidate::kernel);

  State(std::vector<Config> configs, std::function<AnyKernel(const Config&)> make,
        AutotuneOptions options)
      : configs_(std::move(configs)), make_(std::move(make)), options_(std::move(options)) {}

  const Config& config(size_t index) const { return configs_[index]; }

  const Recorded& kernel(size_t index, Where where) {
    return remembered(kernels_, index, [&]() -> Recorded {
      try {
        return api::blaming(where, [&] { return make_(configs_[index]); });
      } catch (const CompileError& error) {
        return error;
      }
    });
  }

  const std::vector<Score>& scores(const Stream& stream, const Grid& grid,
                                   std::span<const Argument> arguments) {
    const runtime::Device& device = device_of(stream);
    const Key key(device.name() + runtime::tuning::conditions_of(device), &device.chip(),
                  runtime::tuning::describe(arguments), blocks_of(grid, configs_.front(), stream));
    return remembered(scores_, key, [&] {
      Search search{.arguments = arguments,
                    .runs = options_.runs,
                    .warmups = options_.warmups,
                    .file = options_.file};
      for (const auto [index, config] : llvm::enumerate(configs_)) {
        search.candidates.push_back(
            {to_string(config), blocks_of(grid, config, stream), kernel(index, grid.where)});
      }
      return tune(stream, search, grid.where);
    });
  }

 private:
  using Key = std::tuple<std::string, const chip::Chip*, std::string, int64_t>;

  /// This lock is safe across a fork. Nothing leaves the map, so the result stays valid.
  template <class Map, class Make>
  static const Map::mapped_type& remembered(Map& map, const Map::key_type& key, Make make) {
    std::unique_lock lock(runtime::queue_lists_mutex());
    if (const auto found = map.find(key); found != map.end()) return found->second;
    lock.unlock();
    auto made = make();
    lock.lock();
    return map.try_emplace(key, std::move(made)).first->second;
  }

  std::vector<Config> configs_;
  std::function<AnyKernel(const Config&)> make_;
  AutotuneOptions options_;
  std::map<size_t, Recorded> kernels_;
  std::map<Key, std::vector<Score>> scores_;
};

Tuner::Tuner(std::vector<Config> configs, std::function<AnyKernel(const Config&)> make,
             AutotuneOptions options, Where where) {
  if (configs.empty()) {
    throw UsageError("autotune: expected one or more configurations", Location::from(where));
  }
  if (options.runs < 1 || options.warmups < 0) {
    throw UsageError(cat("autotune: expected runs >= 1 and warmups >= 0, got ", options.runs, ", ",
                         options.warmups),
                     Location::from(where));
  }
  state_ = std::make_shared<State>(std::move(configs), std::move(make), std::move(options));
}

std::vector<Trial> Tuner::trials(const Stream& stream, const Grid& grid,
                                 std::span<const Argument> arguments) const {
  std::vector<Trial> trials;
  for (const Score& score : state_->scores(stream, grid, arguments)) {
    trials.push_back({state_->config(score.candidate), score.cost, score.reason});
  }
  return trials;
}

std::pair<AnyKernel, int64_t> Tuner::best(const Stream& stream, const Grid& grid,
                                          std::span<const Argument> arguments) const {
  const size_t index = state_->scores(stream, grid, arguments).front().candidate;
  return {std::get<AnyKernel>(state_->kernel(index, grid.where)),
          blocks_of(grid, state_->config(index), stream)};
}

}  // namespace detail
}  // namespace tw
