#include "toolchain/source.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "support/text.h"

namespace tw::toolchain {
namespace {

using llvm::StringRef;

// What tw/cce.h makes of the keywords.
constexpr std::string_view global_mark = "__tw_global__";
constexpr std::string_view cores_mark = "__tw_cores__";
constexpr std::string_view aicore_mark = "__tw_aicore__";
constexpr std::string_view host_mark = "__tw_host__";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return llvm::is_contained(words, word);
}

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"const", "volatile", "struct", "class", "enum", "union", "typename",
                          "__restrict__", "__restrict"});
}

bool is_builtin_type(std::string_view word) {
  return is_one_of(word, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned",
                          "float", "double", "_Float16"});
}

std::optional<Cores> cores_named(StringRef name) {
  return llvm::StringSwitch<std::optional<Cores>>(name.substr(name.rfind(':') + 1))
      .Cases({"vector", "aiv", "0,1", "KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0",
              "KERNEL_TYPE_VECTORCORE"},
             Cores::Vector)
      .Cases({"cube", "aic", "1,0", "KERNEL_TYPE_AIC_ONLY", "KERNEL_TYPE_MIX_AIC_1_0"}, Cores::Cube)
      .Cases({"1,1", "KERNEL_TYPE_MIX_AIC_1_1"}, Cores::CubeAndVector)
      .Cases({"1,2", "KERNEL_TYPE_MIX_AIC_1_2"}, Cores::CubeAndTwoVectors)
      .Cases({"KERNEL_TYPE_AICORE", "KERNEL_TYPE_MIX_AICORE"}, Cores::Deduced)
      .Default(std::nullopt);
}

Location location_of(const Token& token) { return {file_of(token), token.line}; }

}  // namespace

class Source::Scanner {
 public:
  explicit Scanner(Source& source) : source_(source), tokens_(tokenize(source.text_)) {}

  void scan();

 private:
  using Pass = Edit::Pass;

  /// The tokens of an entry's name, and of the braces around its body.
  struct Place {
    size_t name;
    size_t open;
    size_t close;
    bool is_extern_c;
  };

  /// Empty outside the text.
  std::string_view at(size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }
  bool is_word(size_t i) const { return i < tokens_.size() && tokens_[i].is_word; }
  size_t offset(size_t i) const { return tokens_[i].text.data() - source_.text_.data(); }
  bool spells(size_t i, std::string_view text) const {
    return i < tokens_.size() &&
           std::string_view(source_.text_).substr(offset(i), text.size()) == text;
  }
  std::string joined(size_t first, size_t end) const;
  size_t closing(size_t open) const;
  size_t opening(size_t close) const;

  void insert(size_t position, std::string text, Pass pass = Pass::Both) {
    source_.edits_.push_back({position, position, std::move(text), pass});
  }
  void replace(size_t first, size_t last, std::string text = "", Pass pass = Pass::Both) {
    source_.edits_.push_back(
        {offset(first), offset(last) + at(last).size(), std::move(text), pass});
  }
  [[noreturn]] void fail(size_t i, const std::string& message) const {
    throw CompileError(message, location_of(tokens_[std::min(i, tokens_.size() - 1)]));
  }

  void open_scope(size_t brace);
  Entry function_named(size_t name) const;
  void read_entry(size_t mark);
  void drop_device_body();
  std::vector<std::string> name_parameters(size_t open, size_t close);
  std::string name_parameter(size_t first, size_t end, size_t index);
  void write_stub(const Entry& entry, const Place& place);
  std::optional<Cores> cores_at(size_t i) const;
  size_t callee_before(size_t chevrons) const;
  size_t read_launch(size_t chevrons);
  void read_assembly(size_t keyword);

  Source& source_;
  std::vector<Token> tokens_;
  /// For each open brace, "name::" for a namespace, "" for one like it, and nothing for code.
  std::vector<std::optional<std::string>> scopes_;
  std::vector<Place> places_;
  size_t statement_ = 0;
  /// The last token of the latest entry.
  size_t entry_end_ = 0;
  /// What a KERNEL_TASK_TYPE_DEFAULT outside any entry says.
  Cores default_cores_ = Cores::Deduced;
};

/// On one line, with a space wherever there was any.
std::string Source::Scanner::joined(size_t first, size_t end) const {
  std::string text;
  for (size_t i = first; i < end; ++i) {
    if (StringRef(at(i)).contains('\n')) fail(i, "a string here must stand on one line");
    if (i > first && offset(i) > offset(i - 1) + at(i - 1).size()) text += ' ';
    text += at(i);
  }
  return text;
}

size_t Source::Scanner::closing(size_t open) const {
  if (open >= tokens_.size()) fail(open, "expected '(' here, but the file ends");
  int depth = 0;
  for (size_t i = open; i < tokens_.size(); ++i) {
    depth += int{is_one_of(at(i), {"(", "[", "{"})} - int{is_one_of(at(i), {")", "]", "}"})};
    if (depth == 0) return i;
  }
  fail(open, cat("this '", at(open), "' is never closed"));
}

/// Of a bracket, or of the arguments of a template.
size_t Source::Scanner::opening(size_t close) const {
  const bool is_angle = at(close) == ">";
  int depth = 0;
  for (size_t i = close; i < tokens_.size(); --i) {
    if (!is_angle) {
      depth += int{is_one_of(at(i), {")", "]", "}"})} - int{is_one_of(at(i), {"(", "[", "{"})};
    } else if (is_one_of(at(i), {")", "]", "}"})) {
      i = opening(i);
    } else if (at(i) == ";") {
      break;
    } else if (spells(i - 1, "<<") || spells(i - 1, "->") || spells(i - 1, "<=") ||
               spells(i - 1, ">=")) {
      --i;
    } else {
      depth += int{at(i) == ">"} - int{at(i) == "<"};
    }
    if (depth == 0) return i;
  }
  fail(close, cat("cannot find what this '", at(close),
                  "' closes; put comparisons among a template's arguments in parentheses"));
}

void Source::Scanner::open_scope(size_t brace) {
  const size_t first = at(statement_) == "inline" ? statement_ + 1 : statement_;
  if (at(first) == "namespace") {
    scopes_.emplace_back(first + 1 == brace ? "" : joined(first + 1, brace) + "::");
  } else if (at(first) == "extern" && first + 2 == brace) {
    scopes_.emplace_back("");
  } else {
    scopes_.emplace_back();
  }
}

Entry Source::Scanner::function_named(size_t name) const {
  size_t first = name;
  while (spells(first - 2, "::") && is_word(first - 3)) first -= 3;
  std::string full_name;
  for (const std::optional<std::string>& scope : scopes_) full_name += scope.value_or("");
  return {std::string(at(name)), full_name + joined(first, name + 1), location_of(tokens_[name])};
}

std::optional<Cores> Source::Scanner::cores_at(size_t i) const {
  if (at(i) == "__attribute__" && is_one_of(at(i + 3), {"aic", "aiv"}) && at(i + 4) == ")") {
    return cores_named(at(i + 3));
  }
  if (at(i) != cores_mark) return std::nullopt;
  std::string name = joined(i + 2, closing(i + 1));
  std::erase(name, ' ');
  if (const std::optional<Cores> cores = cores_named(name)) return cores;
  fail(i, cat("unknown cores '", name,
              "'; __mix__ takes the numbers (1, 2), (1, 1), (1, 0) or (0, 1), and "
              "KERNEL_TASK_TYPE_DEFAULT a name such as KERNEL_TYPE_AIV_ONLY"));
}

void Source::Scanner::read_entry(size_t mark) {
  source_.mentions_entries_ = true;
  size_t open = mark + 1;
  for (; open < tokens_.size() && !is_one_of(at(open), {"(", ";", "{"}); ++open) {
    if (is_one_of(at(open), {cores_mark, "__attribute__"})) open = closing(open + 1);
  }
  if (at(open) != "(") fail(mark, "only a function can be __global__");
  const size_t name = at(open - 1) == ">" ? opening(open - 1) - 1 : open - 1;
  const size_t close = closing(open);
  size_t body = close;
  while (body < tokens_.size() && !is_one_of(at(body), {"{", ";"})) ++body;
  replace(mark, mark);
  entry_end_ = at(body) == "{" ? closing(body) : body;
  if (at(body) != "{") return;

  if (llvm::is_contained(scopes_, std::nullopt)) {
    fail(mark, "an entry cannot be a member of a class; call the member from a free function");
  }
  if (name <= mark || !is_word(name)) fail(open, "expected the entry's name before this '('");
  Entry entry = function_named(name);
  entry.is_template = at(statement_) == "template";
  for (size_t i = statement_; i < entry_end_; ++i) entry.cores = cores_at(i).value_or(entry.cores);
  entry.parameters = name_parameters(open, close);
  // Nothing on the device calls it, and `References` must tell it from the host's code that does.
  // This place suits a template's declaration too.
  size_t type = name;
  while (type > statement_ && at(type) != "void") --type;
  if (at(type) != "void") fail(name, cat("the entry ", entry.name, " must return void"));
  insert(offset(type), "__attribute__((used, retain, noinline)) ", Pass::Device);
  const bool is_extern_c = llvm::any_of(llvm::seq(statement_, name), [&](size_t i) {
    return at(i) == "extern" && at(i + 1) == "\"C\"";
  });
  places_.push_back({name, body, entry_end_, is_extern_c});
  source_.entries_.push_back(std::move(entry));
}

/// CANN's compiler does not check a device function for the host, so its body may depend on the
/// chip's macros. A body stays if the host may need it, or if it follows initialisers.
void Source::Scanner::drop_device_body() {
  bool has_parameters = false;
  for (size_t i = statement_; i < tokens_.size(); ++i) {
    if (is_one_of(at(i), {";", "constexpr", "consteval", "auto", host_mark, global_mark})) return;
    if (at(i) == ":" && has_parameters) return;
    if (at(i) == "(") {
      has_parameters = true;
      i = closing(i);
    } else if (at(i) == "{") {
      if (has_parameters) replace(i, closing(i), "{ __builtin_trap(); }", Pass::Host);
      return;
    }
  }
}

std::vector<std::string> Source::Scanner::name_parameters(size_t open, size_t close) {
  std::vector<std::string> names;
  if (close == open + 1 || (close == open + 2 && at(open + 1) == "void")) return names;
  size_t first = open + 1;
  size_t default_value = 0;
  int angles = 0;
  for (size_t i = first; i <= close; ++i) {
    if (i == close || (at(i) == "," && angles == 0)) {
      names.push_back(name_parameter(first, default_value != 0 ? default_value : i, names.size()));
      first = i + 1;
      default_value = 0;
    } else if (is_one_of(at(i), {"(", "[", "{"})) {
      i = closing(i);
    } else if (default_value == 0) {
      angles += int{at(i) == "<"} - int{at(i) == ">"};
      if (at(i) == "=" && angles == 0) default_value = i;
    }
  }
  return names;
}

/// Gives it a name if it has none. That of a pack ends in "...".
std::string Source::Scanner::name_parameter(size_t first, size_t end, size_t index) {
  while (at(first) == "[") first = closing(first) + 1;
  while (at(end - 1) == "]" ||
         (at(end - 1) == ")" && at(opening(end - 1) - 1) == "__attribute__")) {
    end = opening(end - 1) - (at(end - 1) == ")" ? 1 : 0);
  }
  const size_t last = end - 1;
  const bool follows_type = llvm::any_of(llvm::seq(first, std::max(first, last)), [&](size_t i) {
    return is_word(i) && !is_qualifier(at(i));
  });
  if (is_word(last) && follows_type && at(last - 1) != ":" && !is_qualifier(at(last)) &&
      !is_builtin_type(at(last))) {
    return cat(at(last), at(last - 1) == "." ? "..." : "");
  }
  const std::string name = cat("argument_", index);
  insert(offset(end), " " + name, Pass::Host);
  return name + (at(last) == "." ? "..." : "");
}

void Source::Scanner::write_stub(const Entry& entry, const Place& place) {
  std::vector<std::string> types;
  std::string values;
  std::string names;
  for (StringRef parameter : entry.parameters) {
    values += ", " + parameter.str();
    const bool is_pack = parameter.consume_back("...");
    types.push_back(cat("decltype(", parameter.str(), is_pack ? ")..." : ")"));
    names += parameter.str() + " ";
  }
  const Token& name = tokens_[place.name];
  replace(place.open, place.close,
          cat("{ struct Local; ::tw::compat::launch<", list_text(types, ", "),
              ">({tw_binary, typeid(Local*).name(), \"", entry.name, "\", \"", names, "\", {",
              name.file, ", ", name.line, "}, ::tw::compat::Cores{", static_cast<int>(entry.cores),
              "}}", values, "); }"),
          Pass::Host);
  if (!place.is_extern_c) return;
  // The name is qualified, as `using namespace AscendC` may bring in others like it.
  insert(offset(place.close) + 1,
         cat(R"( extern "C" __attribute__((weak, visibility("default"))) uint32_t tw_launch_)",
             entry.name, "(uint32_t tw_blocks, void* tw_stream, const ::tw::compat::AnyArgument* ",
             "tw_given, size_t tw_count) { return ::tw::compat::launch_by_name(\"", entry.name,
             "\", ::", entry.full_name, ", tw_blocks, tw_stream, tw_given, tw_count); }"),
         Pass::Host);
}

size_t Source::Scanner::callee_before(size_t chevrons) const {
  size_t first = chevrons - 1;
  if (at(first) == ")") return opening(first);
  while (true) {
    while (is_one_of(at(first), {">", "]"})) first = opening(first) - 1;
    if (!is_word(first)) fail(chevrons, "expected the name of an entry before <<<");
    const bool is_qualified = spells(first - 2, "::");
    const bool has_scope =
        at(first - 3) == ">" ||
        (is_word(first - 3) && !is_one_of(at(first - 3), {"return", "else", "do"}));
    if (at(first - 1) == ".") {
      first -= 2;
    } else if (spells(first - 2, "->") || (is_qualified && has_scope)) {
      first -= 3;
    } else {
      return is_qualified ? first - 2 : first;
    }
  }
}

/// Returns the last token of the >>>.
size_t Source::Scanner::read_launch(size_t chevrons) {
  source_.mentions_entries_ = true;
  size_t end = chevrons + 3;
  for (; !spells(end, ">>>") || at(end + 3) != "("; ++end) {
    if (is_one_of(at(end), {"", ";"})) {
      fail(chevrons, "expected a launch like entry<<<blocks, nullptr, stream>>>(arguments)");
    }
    if (is_one_of(at(end), {"(", "[", "{"})) end = closing(end);
  }
  insert(offset(callee_before(chevrons)),
         cat("(::tw::compat::configure(", joined(chevrons + 3, end), "), "));
  replace(chevrons, end + 2);
  insert(offset(closing(end + 3)) + 1, ")");
  return end + 2;
}

/// Kernels time themselves with `asm volatile("MOV %0, SYS_CNT" : "+l"(count))`, and read PC to
/// preload their code. Any other assembly is left for the compiler to judge.
void Source::Scanner::read_assembly(size_t keyword) {
  const size_t open = keyword + (is_word(keyword + 1) ? 2 : 1);
  if (at(open) != "(" || at(open + 2) != ":" || !is_one_of(at(open + 3), {R"("+l")", R"("=l")"}) ||
      at(open + 4) != "(" || closing(open + 4) + 1 != closing(open)) {
    return;
  }
  StringRef instruction = StringRef(at(open + 1)).trim('"');
  instruction.consume_back("\\n");
  if (!instruction.consume_front("MOV %0,")) return;
  const StringRef name = instruction.trim();
  if (name != "SYS_CNT" && name != "PC") return;
  replace(keyword, open + 3, "void(");
  insert(offset(closing(open)), name == "PC" ? " = 0" : " = ::get_sys_cnt()");
}

void Source::Scanner::scan() {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    const std::string_view text = at(i);
    const bool is_users = !tokens_[i].is_in_system_header;
    if (text == "{" || text == "}" || text == ";") {
      if (text == "{") open_scope(i);
      if (text == "}" && !scopes_.empty()) scopes_.pop_back();
      statement_ = i + 1;
    } else if (text == global_mark) {
      read_entry(i);
    } else if (text == aicore_mark || text == host_mark) {
      if (text == aicore_mark) drop_device_body();
      replace(i, i);
    } else if (const std::optional<Cores> cores = cores_at(i)) {
      const bool is_in_code = llvm::is_contained(scopes_, std::nullopt);
      if (is_in_code && i > entry_end_) default_cores_ = *cores;
      replace(i, closing(i + 1));
    } else if (text == "[" && at(i + 1) == "aicore" && at(i + 2) == "]" && is_word(i + 3)) {
      replace(i, i + 2);
    } else if (text == "<" && spells(i, "<<<") && at(i - 1) != "operator") {
      i = read_launch(i);
    } else if (is_users && is_one_of(text, {"asm", "__asm", "__asm__"})) {
      read_assembly(i);
    } else if (is_users && is_word(i) && at(i + 1) == "(" &&
               !llvm::is_contained(scopes_, std::nullopt)) {
      // The device needs the templates that main launches, but none of its code.
      if (text == "main" && at(i - 1) == "int") replace(i, i, "inline tw_host_main", Pass::Device);
      if (at(i - 1) == "void" && i > entry_end_)
        source_.plain_functions_.push_back(function_named(i));
    }
  }
  for (const auto [entry, place] : llvm::zip_equal(source_.entries_, places_)) {
    if (entry.cores == Cores::Deduced) entry.cores = default_cores_;
    write_stub(entry, place);
  }
}

Source::Source(std::string preprocessed) : text_(std::move(preprocessed)) {
  Scanner(*this).scan();
  // An insertion comes before a replacement that starts where it does.
  std::ranges::sort(edits_, {}, [](const Edit& edit) { return std::pair(edit.begin, edit.end); });
}

std::string Source::edited(Edit::Pass pass) const {
  std::string result;
  size_t done = 0;
  for (const Edit& edit : edits_) {
    if ((edit.pass != pass && edit.pass != Edit::Pass::Both) || edit.begin < done) continue;
    result.append(text_, done, edit.begin - done).append(edit.text);
    StringRef gone = StringRef(text_).slice(edit.begin, edit.end);
    while (gone.contains('\n')) {
      gone = gone.split('\n').second;
      result += '\n';
      if (gone.starts_with("# ")) result += gone.split('\n').first;
    }
    done = edit.end;
  }
  return result.append(text_, done);
}

std::string Source::for_device() const { return edited(Edit::Pass::Device); }

std::string Source::for_host(const std::string& binary_file) const {
  std::string text = edited(Edit::Pass::Host);
  if (binary_file.empty()) return text;
  // The first line must stay the marker that names the file, and is repeated to start it again.
  const size_t first_line = text.find('\n') + 1;
  text.insert(first_line,
              cat(R"(extern "C" __attribute__((visibility("hidden"))) const char tw_binary[];)",
                  "\n", text.substr(0, first_line)));
  return cat(text, R"(asm(".pushsection .rodata\ntw_binary: .incbin \")", binary_file,
             R"(\"\n.popsection");)",
             "\n__attribute__((constructor(101))) static void tw_register() { "
             "::tw::compat::register_binary(tw_binary); }\n");
}

}  // namespace tw::toolchain
