// Mutations that get past a reader's first checks more often than changes of single bytes do.
#pragma once

#include <random>
#include <string>

namespace tw::fuzz {

using Random = std::minstd_rand;

/// libFuzzer's own mutations.
void mutate_bytes(std::string& bytes, Random& random);
/// Mostly moves, drops and replaces whole words and lines.
void mutate_text(std::string& text, Random& random);
/// Then mostly mends the lengths of the sections, and the checksum.
void mutate_kernel_file(std::string& bytes, Random& random);

}  // namespace tw::fuzz
