#include "cpu/codegen/reduction.h"

#include "cpu/codegen/casts.h"
#include "cpu/codegen/lanewise.h"

namespace tw::cpu {

using tile::Combiner;

Reduction::Reduction(Code& code, mlir::Operation* op)
    : code_(code),
      kind_(op->getAttrOfType<tile::CombinerAttr>("kind").getValue()),
      element_(tile::element_type_of(op->getOperand(0))),
      axis_(static_cast<int>(op->getAttrOfType<mlir::IntegerAttr>("axis").getInt())),
      wants_index_(llvm::isa<tile::ArgReduceOp>(op)),
      flags_nans_(!wants_index_ && is_float(element_) && code.target().isa != Isa::Neon &&
                  (kind_ == Combiner::Max || kind_ == Combiner::Min) &&
                  axis_ == lane_axis_of(tile::shape_of(op->getOperand(0)))) {}

Value Reduction::merge(Value a, Value b) const {
  if (!flags_nans_) return combine(code_, kind_, element_, a, b);
  return code_.select(code_.test(kind_ == Combiner::Max ? FloatTest::OGT : FloatTest::OLT, a, b), a,
                      b);
}

Value Reduction::has_nan(Value vector) const {
  // One comparison tests two registers.
  const int width = code_.target().vector_bytes() / computed_size(element_);
  if (width_of(vector) < 2 * width) return code_.any(code_.is_nan(vector));
  Value found;
  for (int first = 0; first < width_of(vector); first += 2 * width) {
    const Value low = code_.part(vector, first, width);
    const Value here = code_.test(FloatTest::UNO, low, code_.part(vector, first + width, width));
    found = found ? code_.bit_or(found, here) : here;
  }
  return code_.any(found);
}

Value Reduction::identity() const {
  const mlir::Type type = register_type(code_, computed_type(element_));
  if (kind_ == Combiner::Add) return code_.constant(type, 0);
  if (kind_ == Combiner::Mul) return code_.constant(type, 1);
  const bool is_max = kind_ == Combiner::Max;
  if (is_float(element_)) return code_.constant(type, is_max ? -HUGE_VAL : HUGE_VAL);
  const uint64_t lowest = is_signed(element_) ? uint64_t{1} << ((8 * size_of(element_)) - 1) : 0;
  return code_.constant(type, is_max ? lowest : ~lowest);
}

Values Reduction::start(Lanes lanes) const {
  Values state{identity()};
  if (wants_index_) state.push_back(code_.constant(code_.getI32Type(), 0));
  if (lanes.axis != Lanes::none) {
    for (Value& part : state) part = code_.spread(part, lanes.width);
  }
  if (flags_nans_) state.push_back(code_.constant(code_.getI1Type(), 0));
  return state;
}

/// Strictly better, where the first NaN is best of all.
Value Reduction::beats(Value challenger, Value holder) const {
  const bool is_max = kind_ == Combiner::Max;
  if (!is_float(element_)) {
    return compare(code_, is_max ? tile::Predicate::Gt : tile::Predicate::Lt, element_, challenger,
                   holder);
  }
  const Value better_or_nan =
      code_.test(is_max ? FloatTest::UGT : FloatTest::ULT, challenger, holder);
  return code_.bit_and(better_or_nan, code_.test(FloatTest::ORD, holder, holder));
}

Values Reduction::accumulate(const Values& state, Value elements, const Position& position) const {
  const Lanes lanes = position.lanes;
  Value x = widen(code_, elements, element_);
  if (lanes.axis != Lanes::none) x = code_.spread(x, lanes.width);
  if (lanes.axis == axis_ && lanes.active != lanes.width) {
    x = code_.select(code_.first_lanes(lanes.active, lanes.width), x, identity());
  }
  if (flags_nans_) return {merge(state[0], x), code_.bit_or(state[1], has_nan(x))};
  if (!wants_index_) return {merge(state[0], x)};

  Value index = code_.resize(position.index[axis_], 32, false);
  if (lanes.axis == axis_) index = code_.add(index, code_.steps(index.getType(), lanes.width));
  const Value wins = beats(x, state[0]);
  return {code_.select(wins, x, state[0]), code_.select(wins, index, state[1])};
}

Values Reduction::fold(Values state, int width) const {
  while (width_of(state[0]) > width) {
    const int half = width_of(state[0]) / 2;
    const auto halves = [&](int first) {
      return llvm::map_to_vector(state, [&](Value part) {
        if (!is_vector(part)) return part;
        return half == 1 ? code_.lane(part, first) : code_.part(part, first, half);
      });
    };
    const Values a = halves(0);
    const Values b = halves(half);
    if (!wants_index_) {
      state[0] = merge(a[0], b[0]);
      continue;
    }
    const Value is_earlier = code_.test(IntTest::slt, b[1], a[1]);
    const Value wins_tie = code_.bit_and(code_.bit_not(beats(a[0], b[0])), is_earlier);
    const Value wins = code_.bit_or(beats(b[0], a[0]), wins_tie);
    state = {code_.select(wins, b[0], a[0]), code_.select(wins, b[1], a[1])};
  }
  return state;
}

Value Reduction::finish(const Values& state) const {
  if (wants_index_) return state[1];
  return narrow(code_, flags_nans_ ? code_.select(state[1], std::nan(""), state[0]) : state[0],
                element_);
}

}  // namespace tw::cpu
