#include "example.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>

int Example::main(int argc, char** argv, const std::string& about,
                  const std::function<void(Example&)>& body, const Flags& flags) {
  const std::map<std::string, tw::Stage> stages{{"tile", tw::Stage::Tile},
                                                {"pto", tw::Stage::Pto},
                                                {"pto-cpp", tw::Stage::PtoCpp},
                                                {"ascendc", tw::Stage::AscendC},
                                                {"llvm", tw::Stage::Llvm}};
  std::string device;
  std::string soc;
  std::string stage;
  CLI::App app(about);
  app.add_option("--device", device, "Where to run (default: TILEWRIGHT_DEVICE or cpu)");
  app.add_option("--soc", soc,
                 "The Ascend chip (default: TILEWRIGHT_SOC or " +
                     (flags.soc.empty() ? "Ascend910B1" : flags.soc) + ")");
  for (const auto& [flag, help, path] : flags.files)
    app.add_option(flag, path, help)->type_name("FILE");
  app.add_option("--emit", stage, "Print this stage of the kernel instead of running it")
      ->check(CLI::IsMember(stages));

  try {
    app.parse(argc, argv);
    const char* named = std::getenv("TILEWRIGHT_SOC");
    // A card has its own chip.
    const bool is_card = tw::Device(device, soc, std::source_location()).name() == "npu";
    if (soc.empty() && (named == nullptr || *named == '\0') && !is_card) soc = flags.soc;
    // A wrong name is the fault of the command line, so the error needs no place in this file.
    Example example(tw::Device(device, soc, {.strict = true}, std::source_location()),
                    stage.empty() ? std::nullopt : std::optional(stages.at(stage)));
    body(example);
    if (!example.has_emitted_) std::puts(example.has_failed_ ? "FAIL" : "PASS");
    return example.has_failed_ ? 1 : 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const tw::UsageError& error) {
    std::cerr << error.what() << "\n";
    return 2;
  } catch (const tw::Error& error) {
    std::cerr << error.what() << "\nFAIL\n";
    return 1;
  }
}

bool Example::emits(const tw::AnyKernel& kernel) {
  if (stage_) std::cout << kernel.emit(*stage_, device_.soc());
  has_emitted_ = stage_.has_value();
  return has_emitted_;
}

void Example::show_cycles(const std::string& what, const std::vector<tw::Report>& launches) const {
  if (device_.name() != "model") return;
  int64_t cycles = 0;
  for (const tw::Report& launch : launches) cycles += launch.cycles();
  std::cout << what << ": an estimated " << cycles << " cycles on " << device_.soc() << "\n";
}

void Example::compare(const std::string& what, const std::vector<double>& actual,
                      const std::vector<double>& expected, double bound) {
  double worst = actual.size() == expected.size() ? 0 : HUGE_VAL;
  for (size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    const double error = std::fabs(actual[i] - expected[i]);
    worst = std::max(worst, std::isnan(error) ? HUGE_VAL : error);
  }
  std::printf("%s: max error %.2e (bound %.2e)\n", what.c_str(), worst, bound);
  has_failed_ = has_failed_ || worst > bound;
}

std::vector<float> wave(size_t count) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; ++i) {
    values[i] = static_cast<float>(3 * std::sin(0.01 * static_cast<double>(i)));
  }
  return values;
}

std::vector<double> reference_softmax(std::span<const float> values, size_t columns) {
  std::vector<double> result;
  for (size_t start = 0; start < values.size(); start += columns) {
    const std::span<const float> row = values.subspan(start, columns);
    const double largest = std::ranges::max(row);
    double total = 0;
    for (const double x : row) total += std::exp(x - largest);
    for (const double x : row) result.push_back(std::exp(x - largest) / total);
  }
  return result;
}
