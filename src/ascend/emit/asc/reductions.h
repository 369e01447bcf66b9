// What reductions share with the searches for an extreme's index.
#pragma once

#include "ascend/emit/asc/expansion.h"

namespace tw::ascend::emit::asc::recipes {

/// The scalar unit takes so many lanes in the time of three calls that wait for each other.
inline constexpr int64_t few_reduced_lanes = 12;

inline int64_t lanes_in(const Matrix& matrix) {
  return matrix.rows.range.high * matrix.cols.range.high;
}
/// A column with no gaps as a row, or a row as a column.
Matrix turned(const Matrix& line, bool gives_row);

/// A lane as a `float` or an `int64_t`.
Expr number_at(const Matrix& lanes, const Expr& row, const Expr& col);
Expr declare_number(Expansion& op, const std::string& wish, const Matrix& like, const Expr& value);
/// Counts from 1 to `end`.
void after_first(Expansion& op, const Expr& end, llvm::StringRef wish,
                 llvm::function_ref<void(const Expr&)> body);

bool has_whole_reduce(const Expansion& op, const std::string& function, const Matrix& src);
/// The best lane of each row, which is at most a repeat, and then its index.
void find_pairs(Expansion& op, const std::string& function, const std::string& pairs,
                const Matrix& src);
/// Copies the first or the second lane of each pair to a column.
void keep_of_pairs(Expansion& op, const Matrix& dst, const Matrix& pairs, int64_t which);
/// Reduces along at most 255 rows.
void reduce_batch(Expansion& op, const std::string& function, const Matrix& dst, const Matrix& src);

}  // namespace tw::ascend::emit::asc::recipes
