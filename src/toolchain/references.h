// What each function of an object file can reach.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

namespace tw::toolchain {

/// The object has a section for each function and variable, so its relocations are a graph.
class References {
 public:
  struct Reach {
    /// The symbols that it needs from elsewhere.
    llvm::StringSet<> imports;
    /// The sections of the variables that are not constant, in rising order.
    std::vector<size_t> variables;
  };

  /// Throws CompileError if it is no ELF object.
  explicit References(const std::string& object);

  /// The defined symbols, and the section of each.
  const llvm::StringMap<size_t>& symbols() const { return symbols_; }
  /// Whether it has the attribute `retain`.
  bool is_kept(size_t section) const { return sections_[section].is_kept; }
  Reach reach_of_entry(size_t section) const { return reach({section}, /*skips_entries=*/false); }
  /// Stops at entries, since a constructor that launches a kernel builds none of its variables.
  Reach reach_of_constructors() const { return reach(constructors_, /*skips_entries=*/true); }

 private:
  struct Section {
    std::vector<size_t> targets;
    std::vector<std::string> imports;
    bool is_variable = false;
    bool is_kept = false;
  };

  Reach reach(std::vector<size_t> sections, bool skips_entries) const;

  std::vector<Section> sections_;
  std::vector<size_t> constructors_;
  llvm::StringMap<size_t> symbols_;
};

/// Marks them so that the linker leaves them out, with all that only they use.
void drop_constructors(std::string& object);

}  // namespace tw::toolchain
