#include "toolchain/references.h"

#include <llvm/Object/ELFObjectFile.h>

#include "toolchain/elf.h"

namespace tw::toolchain {

References::References(const std::string& object) {
  const auto file = read_elf(object);
  for (const llvm::object::SectionRef& section : file->sections()) {
    const llvm::StringRef name = checked(section.getName());
    sections_.resize(section.getIndex() + 1);
    sections_.back().is_variable = name.starts_with(".bss") ||
                                   (name.starts_with(".data") && !name.starts_with(".data.rel.ro"));
    sections_.back().is_kept =
        (llvm::object::ELFSectionRef(section).getFlags() & llvm::ELF::SHF_GNU_RETAIN) != 0;
    if (name.starts_with(".init_array")) constructors_.push_back(section.getIndex());
  }
  for (const llvm::object::SymbolRef& symbol : file->symbols()) {
    const auto section = checked(symbol.getSection());
    if (section != file->section_end()) symbols_[checked(symbol.getName())] = section->getIndex();
  }
  for (const llvm::object::SectionRef& table : file->sections()) {
    const auto user = checked(table.getRelocatedSection());
    if (user == file->section_end() || user->isDebugSection()) continue;
    Section& from = sections_[user->getIndex()];
    for (const llvm::object::RelocationRef& relocation : table.relocations()) {
      const auto symbol = relocation.getSymbol();
      if (symbol == file->symbol_end()) continue;
      if (const auto target = checked(symbol->getSection()); target != file->section_end()) {
        from.targets.push_back(target->getIndex());
      } else {
        from.imports.emplace_back(checked(symbol->getName()));
      }
    }
  }
}

References::Reach References::reach(std::vector<size_t> sections, bool skips_entries) const {
  Reach result;
  std::vector<bool> is_seen(sections_.size());
  while (!sections.empty()) {
    const size_t index = sections.back();
    sections.pop_back();
    if (is_seen[index]) continue;
    is_seen[index] = true;
    const Section& section = sections_[index];
    if (skips_entries && section.is_kept && !section.is_variable) continue;
    if (section.is_variable) result.variables.push_back(index);
    result.imports.insert_range(section.imports);
    llvm::append_range(sections, section.targets);
  }
  llvm::sort(result.variables);
  return result;
}

void drop_constructors(std::string& object) {
  const auto file = read_elf(object);
  for (const llvm::object::SectionRef& section : file->sections()) {
    if (!checked(section.getName()).starts_with(".init_array")) continue;
    // The reference is the address of the section's header, in `object`.
    auto* header = reinterpret_cast<llvm::ELF::Elf64_Shdr*>(section.getRawDataRefImpl().p);
    header->sh_flags |= llvm::ELF::SHF_EXCLUDE;
  }
}

}  // namespace tw::toolchain
