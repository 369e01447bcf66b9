// What many unit tests need.
#pragma once

#include <gmock/gmock.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

namespace tw {

/// A new, empty folder that goes away with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "tilewright-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category());
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Sets an environment variable for this object's life, or unsets it if given no value.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::optional<std::string>& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    assign(value);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { assign(old_); }

 private:
  void assign(const std::optional<std::string>& value) const {
    value ? setenv(name_, value->c_str(), /*replace=*/1) : unsetenv(name_);
  }

  const char* name_;
  std::optional<std::string> old_;
};

/// An error's text without the source lines that it quotes, in which a test would find its own
/// words.
inline std::string without_quotes(std::string text) {
  for (size_t caret = text.find('^'); caret != std::string::npos; caret = text.find('^', caret)) {
    const size_t quote_end = text.find_last_not_of(" \t", caret - 1);
    if (caret == 0 || quote_end == 0 || text[quote_end] != '\n') {
      ++caret;
      continue;
    }
    const size_t quote = text.rfind('\n', quote_end - 1);
    text.erase(quote, caret + 1 - quote);
    caret = quote;
  }
  return text;
}

/// Matches an error's text that holds each of the parts in its own words.
template <class... Parts>
auto says(const Parts&... parts) {
  return testing::ResultOf(without_quotes,
                           testing::AllOf(testing::HasSubstr(std::string(parts))...));
}

/// Matches a function that throws an `Exception` whose `what()` says each of the parts.
template <class Exception, class... Parts>
auto throws(const Parts&... parts) {
  return testing::ThrowsMessage<Exception>(says(parts...));
}

}  // namespace tw
