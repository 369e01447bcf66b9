// Sets of facts, as rows of bits. A state keeps all its rows in one allocation, which is why these
// are not llvm::BitVector.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <bit>

namespace tw::ascend::sync {

using Word = uint64_t;
inline constexpr unsigned word_bits = 64;

using Facts = llvm::SmallVector<Word, 4>;
using Row = llvm::ArrayRef<Word>;
using MutableRow = llvm::MutableArrayRef<Word>;

constexpr size_t words_for(size_t bits) { return (bits + word_bits - 1) / word_bits; }
constexpr Word mask_of(unsigned bit) { return Word{1} << (bit % word_bits); }

inline bool has(Row row, unsigned bit) { return (row[bit / word_bits] & mask_of(bit)) != 0; }
inline void add(MutableRow row, unsigned bit) { row[bit / word_bits] |= mask_of(bit); }
inline void drop(MutableRow row, unsigned bit) { row[bit / word_bits] &= ~mask_of(bit); }

// In each of these, the first row is at least as long as the second.

inline void add(MutableRow row, Row more) {
  for (size_t i = 0; i < more.size(); ++i) row[i] |= more[i];
}
inline void drop(MutableRow row, Row gone) {
  for (size_t i = 0; i < gone.size(); ++i) row[i] &= ~gone[i];
}
inline void keep(MutableRow row, Row kept) {
  for (size_t i = 0; i < kept.size(); ++i) row[i] &= kept[i];
}
inline bool has_any(Row row, Row others) {
  Word common = 0;
  for (size_t i = 0; i < others.size(); ++i) common |= row[i] & others[i];
  return common != 0;
}
inline bool has_all(Row row, Row others) {
  Word missing = 0;
  for (size_t i = 0; i < others.size(); ++i) missing |= others[i] & ~row[i];
  return missing == 0;
}

void for_each_bit(Row row, const auto& visit) {
  for (size_t i = 0; i < row.size(); ++i) {
    for (Word rest = row[i]; rest != 0; rest &= rest - 1) {
      visit(static_cast<int>(i * word_bits) + std::countr_zero(rest));
    }
  }
}

}  // namespace tw::ascend::sync
