// `tilewright ptoas`, which takes the command line of the assembler ptoas. That is in LLVM's style:
// a flag has one dash or two, its value follows `=` or a space, and a switch may be `=false`.

#include <algorithm>
#include <iostream>
#include <iterator>
#include <map>

#include "chip/chip.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "support/letter_case.h"
#include "support/source_file.h"
#include "support/text.h"
#include "tilewright/detail/ptoas.h"

namespace tw::cli {
namespace {

enum class Kind : uint8_t {
  Switch,
  Value,
  /// It belongs to the VPTO back end, or shows what only ptoas has inside.
  Refused,
};

struct Flag {
  std::string_view name;
  Kind kind;
  std::string_view help;
  /// Any value is taken if there are none.
  std::string_view choices;
};

constexpr std::string_view same = "The same as --enable-insert-sync";
constexpr std::string_view no_effect = "Accepted, with no effect";

constexpr Flag flags[] = {
    {"o", Kind::Value, "Where to write (default: -, standard output)"},
    {"pto-arch", Kind::Value, "Default: the file's pto.target_arch, else a3", "a2|a3|a5"},
    {"pto-level", Kind::Value, "Level 3 requires addresses; 1 and 2 (default) plan them",
     "level1|level2|level3"},
    {"enable-insert-sync", Kind::Switch, "Insert flags and barriers"},
    {"enable-inject-barrier-all-sync", Kind::Switch, "Drain all pipes before each instruction"},
    {"enable-graph-sync-solver", Kind::Switch, same},
    {"enable-bufid_sync", Kind::Switch, "The same, for a5 only"},
    {"graph-sync-solver-event-id-max", Kind::Value, "All 8 flags may be used", "8"},
    {"disable-infer-layout", Kind::Switch, "Take a view with no layout to be ND"},
    {"emit-pto-ir", Kind::Switch, "Print the finished PTO instead of C++"},
    {"pto-backend", Kind::Value, "vpto is not supported", "emitc|vpto"},
    {"plan-memory-impl", Kind::Value, no_effect, "legacy|modern"},
    {"plan-memory-order-by-size", Kind::Switch, no_effect},
    {"emit-addptr-trace", Kind::Switch, no_effect},
    {"enable-op-fusion", Kind::Switch, no_effect},
    {"enable-shape-inference", Kind::Switch, no_effect},
    {"cann-output-version", Kind::Value, no_effect},
    {"help", Kind::Switch, "Print this list"},
    {"version", Kind::Switch, "Print the version"},
    {"bisheng-vf-auto-sync", Kind::Refused},
    {"dump-vfsim-unroll-test", Kind::Refused},
    {"dump-vpto-ir", Kind::Refused},
    {"emit-vpto", Kind::Refused},
    {"emit-vpto-llvm-ir", Kind::Refused},
    {"enable-bisheng-vec-misched", Kind::Refused},
    {"enable-bufid-sync-debug", Kind::Refused},
    {"enable-tile-op-expand", Kind::Refused},
    {"enable-unroll-after-loop-fusion", Kind::Refused},
    {"enable-vexpdif-fusion", Kind::Refused},
    {"enable-vfsim-costmodel-optimization", Kind::Refused},
    {"enable-vpto-soft-postupdate", Kind::Refused},
    {"pto-print-seam-ir", Kind::Refused},
    {"pto-seam-ir-file", Kind::Refused},
    {"simt-fastmath", Kind::Refused},
    {"vpto-fix-vfsimt-size", Kind::Refused},
    {"vpto-lowering-strategy", Kind::Refused},
    {"vpto-print-ir", Kind::Refused},
    {"vpto-scheduler", Kind::Refused},
};

constexpr std::string_view inserters[] = {"enable-insert-sync", "enable-bufid_sync",
                                          "enable-inject-barrier-all-sync",
                                          "enable-graph-sync-solver"};

/// In one spelling: a choice in small letters, a switch as "true" or "false".
std::string checked_value(const Flag& flag, const std::string& given) {
  if (flag.kind == Kind::Value && flag.choices.empty()) return given;
  std::string value = lower_case(given);
  if (flag.kind == Kind::Switch && (value == "1" || value == "0"))
    value = value == "1" ? "true" : "false";
  const std::string_view choices = flag.kind == Kind::Switch ? "true|false" : flag.choices;
  if (value.find('|') != std::string::npos ||
      cat("|", choices, "|").find(cat("|", value, "|")) == std::string::npos) {
    throw UsageError(cat("invalid --", flag.name, "='", given, "'; expected ", choices));
  }
  return value;
}

class CommandLine {
 public:
  explicit CommandLine(std::span<const std::string> arguments) {
    bool flags_have_ended = false;
    while (!arguments.empty()) {
      const std::string& word = arguments.front();
      arguments = arguments.subspan(1);
      if (flags_have_ended || word.size() < 2 || word.front() != '-') {
        if (input_)
          throw UsageError(cat("expected one input, got '", *input_, "' and '", word, "'"));
        input_ = word;
      } else if (word == "--") {
        flags_have_ended = true;
      } else {
        take_flag(word.substr(word.starts_with("--") ? 2 : 1), arguments);
      }
    }
  }

  std::string input() const { return input_.value_or("-"); }
  bool has(std::string_view name) const { return value(name) == "true"; }
  std::string value(std::string_view name, const std::string& otherwise = "") const {
    const auto found = values_.find(name);
    return found == values_.end() ? otherwise : found->second;
  }

 private:
  void take_flag(const std::string& word, std::span<const std::string>& rest) {
    const size_t equals = word.find('=');
    const std::string name = word == "h" ? "help" : word.substr(0, equals);
    const Flag* flag = std::ranges::find(flags, name, &Flag::name);
    if (flag == std::end(flags)) throw UsageError(cat("unknown flag --", name, "; see --help"));
    if (flag->kind == Kind::Refused) {
      throw UsageError(cat("--", name, " is not supported; Tilewright emits only C++ and PTO"));
    }
    std::string given = "true";
    if (equals != std::string::npos) {
      given = word.substr(equals + 1);
    } else if (flag->kind == Kind::Value) {
      if (rest.empty())
        throw UsageError(cat(name.size() == 1 ? "-" : "--", name, " requires a value"));
      given = rest.front();
      rest = rest.subspan(1);
    }
    values_[flag->name] = checked_value(*flag, given);
  }

  std::optional<std::string> input_;
  std::map<std::string_view, std::string> values_;
};

void print_help() {
  std::cout << "Compiles a .pto file to C++, with the flags of ptoas.\n\n"
               "Usage: tilewright ptoas [FILE] [FLAGS]    FILE defaults to -, standard input\n\n";
  for (const Flag& flag : flags) {
    if (flag.kind == Kind::Refused) continue;
    std::string usage = cat(flag.name.size() == 1 ? "  -" : "  --", flag.name);
    if (flag.kind == Kind::Value) usage += cat("=", flag.choices.empty() ? "..." : flag.choices);
    usage.resize(std::max<size_t>(usage.size() + 1, 38), ' ');
    std::cout << usage << flag.help << "\n";
  }
}

detail::PtoasOptions options_of(const CommandLine& line) {
  if (line.value("pto-backend") == "vpto") {
    throw UsageError("--pto-backend=vpto is not supported; Tilewright emits only C++ and PTO");
  }
  using Addresses = detail::PtoasOptions::Addresses;
  return {.addresses = line.value("pto-level") == "level3" ? Addresses::All : Addresses::None,
          .barriers_only = line.has("enable-inject-barrier-all-sync"),
          .infers_layouts = !line.has("disable-infer-layout")};
}

bool inserts_sync(const CommandLine& line) {
  const auto count = std::ranges::count_if(inserters, [&](auto name) { return line.has(name); });
  if (count > 1)
    throw UsageError(cat("--", list_text(inserters, ", --"), " are mutually exclusive"));
  return count == 1;
}

const chip::Chip& chip_of(const CommandLine& line, std::string_view text) {
  const std::string_view named = detail::soc_named_in(text);
  const std::string arch = line.value("pto-arch", named.empty() ? "a3" : "");
  if (arch.empty()) return chip::find_chip(named);
  return *std::ranges::find(chip::chips(), arch, &chip::Chip::pto_arch);
}

std::string read_standard_input(const std::string& name) {
  std::string bytes;
  for (std::istreambuf_iterator<char> next(std::cin), end;
       next != end && bytes.size() <= max_source_bytes; ++next) {
    bytes += *next;
  }
  return decode_source(bytes, name);
}

}  // namespace

void ptoas(std::span<const std::string> arguments, std::string_view version) {
  const CommandLine line(arguments);
  if (line.has("help")) {
    print_help();
    return;
  }
  if (line.has("version")) {
    // Front ends read the number to learn which syntax to write.
    std::cout << "ptoas 0.60 (" << version << ")\n";
    return;
  }
  const detail::PtoasOptions options = options_of(line);
  const EmitOptions how{.insert_sync = inserts_sync(line)};
  const std::string output = line.value("o", "-");
  const bool is_piped = line.input() == "-";
  const std::string file = is_piped ? "<stdin>" : line.input();
  if (!is_piped && output != "-") protect_input(file, output);
  const std::string text = is_piped ? read_standard_input(file) : read_source(file);
  if (text.starts_with("PTOBC") || file.ends_with(".ptobc")) {
    throw UsageError(".ptobc bytecode is not supported; give the .pto text", {file});
  }
  const chip::Chip& chip = chip_of(line, text);
  if (line.has("enable-bufid_sync") && chip.family() != chip::Family::A5) {
    throw UsageError("--enable-bufid_sync requires --pto-arch=a5");
  }
  const Stage stage = line.has("emit-pto-ir") ? Stage::Pto : Stage::PtoCpp;
  write_output(output, detail::compile_pto(text, file, stage, chip.name, how, options));
}

}  // namespace tw::cli
