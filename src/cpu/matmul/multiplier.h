// One step along the depth of a packed matmul, on this processor's best instruction.
//
// A step takes one word from each operand for each sum. A word is an element in the type of the
// sums or, where there is a dot-product instruction, two neighbouring elements of 16 bits.
#pragma once

#include "cpu/matmul/product.h"

namespace tw::cpu {

class Multiplier {
 public:
  explicit Multiplier(const Product& product);

  ElementType element() const { return element_; }
  ElementType word() const { return depth() == 1 ? element_ : ElementType::I32; }
  /// The elements in a word.
  int depth() const { return size_of(product_.sum_type) / size_of(element_); }

  /// A register of words, from `depth` registers of elements, or from fewer and zeros.
  Value join(const Values& elements) const;
  /// `a` is one word, and `b` a register of them.
  Value step(Value a, Value b, Value sums) const;

 private:
  const Product& product_;
  ElementType element_;
};

}  // namespace tw::cpu
