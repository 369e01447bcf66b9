// The `tilewright` command: its flags, and its exit status.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <optional>

#include "cli/commands.h"
#include "cli/signals.h"
#include "tilewright/detail/cc.h"
#include "tilewright/detail/npu.h"
#include "tilewright/error.h"

namespace {

enum ExitStatus : uint8_t { Fine = 0, KernelAtFault = 1, WrongUsage = 2 };

template <class Options>
void add_kernel_options(CLI::App& command, Options& options) {
  command
      .add_option("FILE", options.file,
                  "Tile IR (.mlir), PTO (.pto), a kernel file, or for run, C++ (.cpp, .asc)")
      ->required();
  command
      .add_option(
          "--kernel", options.kernel,
          "Which kernel, if the file holds several; in C++ also an instance, as 'f<half, 64>'")
      ->type_name("NAME");
  command
      .add_option("--soc", options.soc, "The Ascend chip (default: TILEWRIGHT_SOC or Ascend910B1)")
      ->type_name("CHIP");
}

void add_compile(CLI::App& app, tw::cli::CompileOptions& options) {
  CLI::App& command = *app.add_subcommand("compile", "Print a stage of a kernel, or save it");
  add_kernel_options(command, options);
  command.add_flag("--insert-sync", options.insert_sync,
                   "Give a .pto file the flags and barriers that it lacks");
  command.add_flag("--may-alias", options.may_alias,
                   "Make the inserted sync right for arguments that overlap");
  command.add_option("--emit", options.stage, "What to make")
      ->required()
      ->check(CLI::IsMember({"tile", "pto", "pto-cpp", "ascendc", "llvm", "kernel"}));
  command.add_option("-o,--output", options.output, "Where to write it (default: standard output)")
      ->type_name("OUT");
  command.callback([&] { tw::cli::compile(options); });
}

void add_run(CLI::App& app, tw::cli::RunOptions& options, ExitStatus& status) {
  CLI::App& command =
      *app.add_subcommand("run", "Launch a kernel, check it, and summarise the run");
  add_kernel_options(command, options);
  command.add_option("ARG", options.arguments,
                     "For each parameter: a number, a .npy or raw .bin file, or an array such as "
                     "rand:64x256:f32 or zeros:64x256:f32");
  command
      .add_option("--device", options.device,
                  "cpu, model, npu or npu:N (default: TILEWRIGHT_DEVICE or model)")
      ->type_name("DEVICE");
  command.add_option("--blocks", options.blocks, "How many blocks to launch (default: 1)")
      ->type_name("N");
  command
      .add_option("--save", options.saves,
                  "Afterwards, save argument I, counted from 0; may repeat")
      ->type_name("I=OUT.npy")
      ->allow_extra_args(false);
  command.add_flag("--insert-sync", options.model.insert_sync,
                   "Give a .pto file the flags and barriers that it lacks");
  command.add_flag("--strict", options.model.strict, "Make every warning a finding");
  command
      .add_option(
          "--report", options.reports,
          "Write the findings and the estimate as JSON, or the whole run as a page; may repeat")
      ->type_name("OUT.json|OUT.html")
      ->allow_extra_args(false);
  command.add_option("--trace", options.trace, "Write a timeline that Perfetto opens")
      ->type_name("OUT.json");
  command.add_flag("--timing-only", options.model.timing_only,
                   "Skip the arithmetic that steers nothing; the outputs are then meaningless");
  command
      .add_option("--max-instructions", options.model.max_instructions,
                  "Stop after this many, in all blocks together")
      ->type_name("N")
      ->capture_default_str();
  command.add_option("-D", options.macros, "For C++: define a macro; may repeat")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  command.add_option("-I", options.include_folders, "For C++: look for headers here; may repeat")
      ->type_name("FOLDER")
      ->allow_extra_args(false);
  command
      .add_option("--cce-auto-sync", options.auto_sync,
                  "For Ascend C: whether CANN's compiler adds its sync (default: on)")
      ->check(CLI::IsMember({"on", "off"}));
  command.callback([&] { status = tw::cli::run(options) ? Fine : KernelAtFault; });
}

void add_check(CLI::App& app, tw::cli::CheckOptions& options, ExitStatus& status) {
  CLI::App& command =
      *app.add_subcommand("check", "Verify sync and addresses on every path, with no input");
  add_kernel_options(command, options);
  command.add_flag("--strict", options.strict, "Make every warning a finding");
  command.add_flag("--insert-sync", options.insert_sync,
                   "First give a .pto file the flags and barriers that it lacks");
  command.callback([&] { status = tw::cli::check(options) ? Fine : KernelAtFault; });
}

void add_selftest(CLI::App& app, tw::cli::SelftestOptions& options, ExitStatus& status) {
  CLI::App& command = *app.add_subcommand(
      "selftest", "Run the examples and each instruction on a device, and compare with the model");
  command
      .add_option("--device", options.device, "What to test (default: TILEWRIGHT_DEVICE or npu)")
      ->type_name("DEVICE");
  command
      .add_option("--soc", options.soc, "The Ascend chip (default: TILEWRIGHT_SOC or the card's)")
      ->type_name("CHIP");
  command.add_option("--only", options.only, "Run just these, by the names in the report")
      ->type_name("NAME,...")
      ->delimiter(',');
  command.add_option("--report", options.report, "Where to write the report")
      ->type_name("OUT.json")
      ->capture_default_str();
  command.callback([&] { status = tw::cli::selftest(options) ? Fine : KernelAtFault; });
}

/// The arguments in reverse, as CLI11 wants them. It would take "-inf" and "-.5" for flags.
std::vector<std::string> reversed_arguments(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {
    const std::string_view text = argv[i];
    const bool is_number = text == "-inf" || text == "-nan" || text.starts_with("-.");
    arguments.push_back((is_number ? " " : "") + std::string(text));
  }
  return arguments;
}

/// For a subcommand with another tool's flags: the arguments after it, or all if the program is
/// called by a link with one of these names.
std::optional<std::vector<std::string>> arguments_of(std::string_view subcommand,
                                                     std::initializer_list<std::string_view> links,
                                                     int argc, char** argv) {
  if (argc > 0 &&
      std::ranges::count(links, std::filesystem::path(argv[0]).filename().string()) > 0) {
    return std::vector<std::string>(argv + 1, argv + argc);
  }
  if (argc > 1 && argv[1] == subcommand) return std::vector<std::string>(argv + 2, argv + argc);
  return std::nullopt;
}

constexpr const char* cc_help =
    R"(Builds C++ with kernels for the model, with the flags of CANN's compiler, bisheng.
Usage: tilewright cc [FLAG...] FILE...

  -xasc, -xcce                  The files that follow are Ascend C or PTO C++
  --npu-arch=dav-2201           The architecture: dav-2201, dav-3510 or dav-2002
  --cce-aicore-arch=dav-c220    The same, as dav-c220 or dav-c310, with -vec or -cube for one kind of core
  --cce-soc-version=CHIP        The chip (default: TILEWRIGHT_SOC or Ascend910B1)
  --cce-auto-sync=off           Leave out the sync that bisheng adds to Ascend C
  --cxx COMPILER                Use this in place of $CXX
  --npu                         Build for a card instead: run bisheng, with the flags that the file needs
  -c, -shared, -o, -I, -D ...   As for $CXX, which does the work

The program prints its findings, and then exits with 1.
)";

ExitStatus cc(std::vector<std::string> arguments) {
  // Among other arguments, -h is the linker's.
  const bool is_short_help = arguments.size() == 1 && arguments.front() == "-h";
  if (!is_short_help && std::ranges::count(arguments, "--help") == 0) {
    const auto build = std::erase(arguments, "--npu") > 0 ? tw::detail::cc_for_npu : tw::detail::cc;
    return build(arguments) ? Fine : KernelAtFault;
  }
  std::cout << cc_help;
  return Fine;
}

int report(const std::string& message, ExitStatus status) {
  std::cerr << message << "\n";
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  tw::cli::handle_stop_signals(tw::cli::die_of);
  // A limit on the size of files then gives an error, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);

  CLI::App app("Compiles tile kernels for CPUs and Ascend NPUs, and runs them.", "tilewright");
  app.set_version_flag("--version", "tilewright " TILEWRIGHT_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("devices", "List this machine's devices and the known chips")
      ->callback(tw::cli::list_devices);
  tw::cli::CompileOptions compile_options;
  add_compile(app, compile_options);
  tw::cli::RunOptions run_options;
  ExitStatus status = Fine;
  add_run(app, run_options, status);
  tw::cli::CheckOptions check_options;
  add_check(app, check_options, status);
  tw::cli::SelftestOptions selftest_options;
  add_selftest(app, selftest_options, status);
  app.add_subcommand("ptoas", "Compile a .pto file to C++, with the flags of ptoas");
  app.add_subcommand("cc", "Build C++ with kernels for the model, with the flags of bisheng");

  try {
    if (const auto arguments = arguments_of("ptoas", {"ptoas"}, argc, argv)) {
      tw::cli::ptoas(*arguments, "tilewright " TILEWRIGHT_VERSION);
    } else if (const auto flags = arguments_of("cc", {"bisheng", "ccec"}, argc, argv)) {
      status = cc(*flags);
    } else {
      app.parse(reversed_arguments(argc, argv));
      if (app.get_subcommands().empty()) return report(app.help(), WrongUsage);
    }
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    return report(std::string("error: ") + error.what() + "; see --help", WrongUsage);
  } catch (const tw::UsageError& error) {
    return report(error.what(), WrongUsage);
  } catch (const tw::Error& error) {
    return report(error.what(), KernelAtFault);
  } catch (const std::bad_alloc&) {
    return report("error: out of memory", WrongUsage);
  } catch (const std::system_error& error) {
    return report(std::string("error: ") + error.what(), WrongUsage);
  }
  return std::cout.flush() ? status : report("error: cannot write to standard output", WrongUsage);
}
