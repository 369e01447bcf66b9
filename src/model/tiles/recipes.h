// How each PTO instruction of the vector unit expands. The table in library.cpp gives every opcode
// one of these, and the function that it applies.
#pragma once

#include "model/tiles/expansion.h"

namespace tw::model::tiles::recipes {

using Recipe = void(Expansion& op, Function function);

// elementwise.cpp
Recipe lanewise, negate, reciprocal, reciprocal_root, divide_with_scalar, shift_by_tile,
    bitwise_with_scalar, exclusive_or, in_several_steps, then_relu, then_add, multiply_add,
    fused_relu, multiply_onto, scale_and_add, add_and_scale;

// partials.cpp
Recipe partial, partial_with_indices;

// conversions.cpp
Recipe convert, convert_to_nibbles, convert_from_nibbles;

// comparisons.cpp
Recipe compare, select;
void compare_into(Expansion& op, Comparison comparison, const Matrix& bits, const Matrix& a,
                  const Source& b);
void select_into(Expansion& op, const Matrix& to, const Matrix& bits, const Source& a,
                 const Source& b);

// broadcasts.cpp
Recipe expand_rows, expand_columns, with_row_values, with_column_values, exp_of_row_difference,
    exp_of_column_difference, quantize, dequantize;

// reductions.cpp
Recipe reduce_rows, reduce_columns, find_in_rows, find_in_columns, reduce_pairs;

// moves.cpp
Recipe move, extract, insert, concatenate, concatenate_counted, concatenate_and_count, fill_pad,
    transpose, fill, triangle, sequence, set_lane;

// indexing.cpp
Recipe gather, find_lanes, gather_blocks, scatter, sort, merge;

// print.cpp
Recipe print;

}  // namespace tw::model::tiles::recipes
