// The comments that silence one kind of finding on one line: `// tilewright: allow(race)`.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tilewright/error.h"

namespace tw {

/// Each file is read once.
class Silences {
 public:
  bool covers(const Location& location, Finding::Kind kind);

 private:
  /// By file.
  std::map<std::string, std::shared_ptr<const std::vector<std::string>>> lines_;
};

}  // namespace tw
