// How the fixpipe narrows sums. CANN's compiler has this built in.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): CANN's names

/// A leading V takes a factor for each column.
enum QuantMode_t {
  NoQuant = 0,
  F322F16 = 1,
  VREQ8 = 8,
  REQ8 = 9,
  VDEQF16 = 10,
  DEQF16 = 11,
  F322BF16 = 16,
  VQF322B8_PRE = 23,
  QF322B8_PRE = 24,
};

// NOLINTEND(readability-identifier-naming)
