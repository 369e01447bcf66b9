// A register-blocked matmul over packed operands.
//
//   for each slab of columns:       pack that slab of rhs as panels, which stay in the L2 cache
//     for each group of rows:       pack those rows of lhs, which stay in L1
//       for each panel:             hold the sums of that group and panel in registers
//         for k:                    sums[i] += lhs[i, k] * panel[k]
//
// In this order the sums and lhs are each read along their rows, once for each slab.

#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "cpu/matmul/feed.h"
#include "cpu/matmul/multiplier.h"

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;

/// Half of the smallest second-level cache that we expect.
constexpr int64_t max_slab_bytes = int64_t{256} << 10;
/// Rows this far apart compete for the same few places in the first-level cache.
constexpr int64_t cache_way_bytes = 4096;
constexpr int64_t max_rows_per_group = 12;
constexpr int64_t max_unroll = 4;

class Packed {
 public:
  explicit Packed(Product& product)
      : product_(product),
        code_(product.code),
        multiplier_(product),
        steps_(llvm::divideCeilSigned(product.depth, multiplier_.depth())),
        unroll_(std::gcd(steps_, max_unroll)) {
    // Three quarters of the registers hold sums. The rest hold a row of the panel and a word of
    // lhs. Tall groups ask least of the L2 cache; NEON's registers are too short for them.
    const int64_t registers_per_row =
        std::min<int64_t>(code_.target().isa == Isa::Neon ? 4 : 2,
                          llvm::divideCeilSigned(product.columns, product.width));
    panel_width_ = registers_per_row * product.width;
    group_rows_ =
        std::min(code_.target().vector_registers() * 3 / 4 / registers_per_row, max_rows_per_group);

    const int64_t panels = llvm::divideCeilSigned(product.columns, panel_width_);
    const int64_t fit = max_slab_bytes / (steps_ * panel_width_ * size_of(product.sum_type));
    const int64_t slabs = llvm::divideCeilSigned(panels, std::max<int64_t>(fit, 1));
    slab_panels_ = llvm::divideCeilSigned(panels, slabs);
    passes_ = llvm::divideCeilSigned(product.rows, group_rows_) * slabs * slab_panels_;
  }

  void emit() {
    Frame& frame = product_.frame;
    // The spare step, like the rows' odd number of lines, spreads them over the caches' sets.
    slab_ = frame.temporary(multiplier_.word(), {slab_panels_, steps_ + 1, panel_width_});
    group_ =
        frame.temporary(multiplier_.element(), {group_rows_, group_pitch() * multiplier_.depth()});
    live_steps_ = divide_up(product_.live_depth, multiplier_.depth());
    next_rhs_ = Feed::of_next_rhs(product_, passes_);

    const int64_t slab_width = slab_panels_ * panel_width_;
    const Value groups = divide_up(product_.live_rows, group_rows_);
    code_.loop(product_.live_columns, slab_width, {}, [&](Value first, const Values&) {
      first_column_ = first;
      end_column_ = code_.make<arith::MinSIOp>(code_.add(first, slab_width), product_.live_columns);
      pack_slab();
      const Value earlier_passes = code_.mul(divide_up(first, panel_width_), groups);
      product_.cover(code_.index(0), product_.live_rows, product_.rows, group_rows_,
                     [&](Value row, int64_t count) { emit_group(row, count, earlier_passes); });
      return Values();
    });
  }

 private:
  /// Where a register of a panel lies in rhs and in the slab.
  struct Part {
    Value column;
    int64_t offset;
    Lanes lanes;
  };
  struct Panel {
    Value number;
    llvm::SmallVector<Part, 4> parts;
  };

  /// In words.
  int64_t group_pitch() const {
    const int64_t line = abi::cache_line / size_of(multiplier_.word());
    return (llvm::divideCeilSigned(steps_, line) | 1) * line;
  }

  Value divide_up(Value count, int64_t size) {
    return size == 1 ? count : code_.make<arith::DivUIOp>(code_.add(count, size - 1), size);
  }

  void for_each_panel(llvm::function_ref<void(const Panel&)> visit) {
    product_.cover(first_column_, end_column_, product_.columns, panel_width_,
                   [&](Value column, int64_t count) {
                     Panel panel{divide_up(code_.sub(column, first_column_), panel_width_), {}};
                     for (int64_t offset = 0; offset < count; offset += product_.width) {
                       panel.parts.push_back({code_.add(column, offset), offset,
                                              product_.register_along(1, count - offset)});
                     }
                     visit(panel);
                   });
  }

  Position in_slab(const Panel& panel, Value step, const Part& part) {
    return {{panel.number, step, code_.index(part.offset)},
            product_.register_along(2, product_.width)};
  }

  /// Along the rows of rhs, several at once, which is how memory delivers them fastest.
  void pack_slab() {
    const int64_t trip_depth = unroll_ * multiplier_.depth();
    const auto pack_rows = [&](Value first_row, int64_t count) {
      const Value first_step = divide_up(first_row, multiplier_.depth());
      for_each_panel([&](const Panel& panel) {
        for (int64_t k = 0; k < count; k += multiplier_.depth()) {
          for (const Part& part : panel.parts) {
            Values elements;
            for (int64_t i = k; i < std::min(k + multiplier_.depth(), count); ++i) {
              const Position position{{code_.add(first_row, i), part.column}, part.lanes};
              elements.push_back(product_.read(product_.rhs, position, multiplier_.element()));
            }
            const Value step = code_.add(first_step, k / multiplier_.depth());
            slab_.write(code_, in_slab(panel, step, part), multiplier_.join(elements));
          }
        }
      });
    };
    product_.cover(code_.index(0), product_.live_depth, product_.depth, trip_depth, pack_rows);
  }

  /// Lhs itself, if packing would not make it any better.
  const Memory* lhs_in_place() const {
    const Memory* memory = product_.frame.memory(product_.lhs);
    if (memory == nullptr || memory->head || memory->element != product_.sum_type) return nullptr;
    const int64_t pitch = mlir::getConstantIntValue(memory->strides[0]).value_or(0);
    const bool suits =
        memory->is_contiguous_along(1) && pitch * size_of(memory->element) % cache_way_bytes != 0;
    return suits ? memory : nullptr;
  }

  /// The words of these rows of lhs. They lie at constant distances, so one pointer serves all.
  Memory pack_group(Value first_row, int64_t count) {
    if (const Memory* lhs = lhs_in_place()) {
      return {lhs->address(code_, {first_row, code_.index(0)}), lhs->element, lhs->strides};
    }
    const int vector = 2 * product_.width;
    code_.loop(count, 1, [&](Value i) {
      const Value row = code_.add(first_row, i);
      const auto pack = [&](Value k, int64_t length) {
        const Lanes lanes{1, vector, static_cast<int>(length)};
        group_.write(code_, {{i, k}, lanes},
                     product_.read(product_.lhs, {{row, k}, lanes}, group_.element));
      };
      product_.cover(code_.index(0), code_.index(product_.depth), product_.depth, vector, pack);
      if (product_.depth % multiplier_.depth() != 0) {
        group_.write(code_, {{i, code_.index(product_.depth)}, {}},
                     code_.constant(code_.getI16Type(), 0));
      }
    });
    return Memory::dense(code_, group_.base, multiplier_.word(), {group_rows_, group_pitch()});
  }

  void emit_group(Value first_row, int64_t count, Value earlier_passes) {
    const Memory words = pack_group(first_row, count);
    const auto next_lhs =
        Feed::of_lhs(product_, code_.add(first_row, count), group_rows_, slab_panels_);
    const Value first_pass =
        code_.add(earlier_passes, code_.mul(divide_up(first_row, group_rows_), slab_panels_));
    for_each_panel([&](const Panel& panel) {
      llvm::SmallVector<Fetch, 2> fetches;
      if (next_lhs) fetches.emplace_back(&*next_lhs, next_lhs->rows_for(code_, panel.number));
      if (next_rhs_) {
        fetches.emplace_back(&*next_rhs_,
                             next_rhs_->rows_for(code_, code_.add(first_pass, panel.number)));
      }
      emit_pass(words, first_row, count, panel, fetches);
    });
  }

  using Fetch = std::pair<const Feed*, Values>;

  void emit_pass(const Memory& words, Value first_row, int64_t count, const Panel& panel,
                 llvm::ArrayRef<Fetch> fetches) {
    llvm::SmallVector<Position> places;
    Values sums;
    for (int64_t i = 0; i < count; ++i) {
      const Value row = code_.add(first_row, i);
      for (const Part& part : panel.parts) {
        places.push_back({{row, part.column}, part.lanes});
        sums.push_back(product_.read(product_.acc, places.back(), product_.sum_type));
      }
      // The sums of the next pass, which follow these.
      const Value next = code_.add(panel.parts[0].column, panel_width_);
      code_.prefetch(product_.result.address(code_, {row, next}),
                     panel_width_ * size_of(product_.sum_type), Code::Cache::First);
    }
    sums = code_.loop(live_steps_, unroll_, sums, [&](Value first_step, Values partial) {
      for (const auto& [feed, rows] : fetches)
        feed->prefetch(code_, rows, first_step, steps_, unroll_);
      for (int64_t i = 0; i < unroll_; ++i)
        emit_step(words, panel, code_.add(first_step, i), partial);
      return partial;
    });
    for (const auto [place, sum] : llvm::zip(places, sums))
      product_.result.write(code_, place, sum);
  }

  void emit_step(const Memory& words, const Panel& panel, Value step,
                 llvm::MutableArrayRef<Value> sums) {
    const Values row = llvm::map_to_vector(panel.parts, [&](const Part& part) {
      return slab_.read(code_, in_slab(panel, step, part));
    });
    for (int64_t i = 0; !sums.empty(); ++i) {
      const Value a = words.read(code_, {{code_.index(i), step}, {}});
      for (const Value b : row) {
        Value& sum = sums.consume_front();
        sum = multiplier_.step(a, b, sum);
      }
    }
  }

  Product& product_;
  Code& code_;
  Multiplier multiplier_;
  int64_t steps_;
  int64_t unroll_;
  int64_t panel_width_;
  int64_t group_rows_;
  int64_t slab_panels_;
  /// How often the innermost loop runs.
  int64_t passes_;
  Memory slab_;
  Memory group_;
  std::optional<Feed> next_rhs_;
  Value live_steps_;
  // Of the slab at hand.
  Value first_column_;
  Value end_column_;
};

}  // namespace

void emit_packed(Product& product) { Packed(product).emit(); }

}  // namespace tw::cpu
