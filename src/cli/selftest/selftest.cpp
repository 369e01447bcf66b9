// `tilewright selftest`: each case runs on the model and on the device, from the same inputs.

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/selftest/cases.h"
#include "support/elements.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/leftovers.h"
#include "support/text.h"
#include "support/thread_pool.h"
#include "tilewright/detail/attending.h"
#include "tilewright/detail/npu.h"

namespace tw::cli {
namespace {

using Json = nlohmann::ordered_json;
using Values = std::vector<Case::Value>;

constexpr int report_version = 1;
constexpr int timed_launches = 3;
const std::source_location nowhere{};

/// A case's arguments in a device's own memory.
class Launch {
 public:
  Launch(const Device& device, AnyKernel kernel, int64_t blocks, Values values)
      : stream_(device), kernel_(std::move(kernel)), blocks_(blocks), values_(std::move(values)) {
    // What a kernel prints would break the table.
    detail::attend(stream_);
    for (const Case::Value& value : values_) {
      const auto* array = std::get_if<Array>(&value);
      if (array == nullptr) {
        arguments_.emplace_back(std::get<detail::Literal>(value));
        continue;
      }
      const auto count = std::ssize(array->bytes) / size_of(array->type);
      const auto& buffer = buffers_.emplace_back(device, array->type, count, nullptr, nowhere);
      buffer.write(array->bytes.data(), count, nowhere);
      arguments_.emplace_back(buffer.view(array->shape, std::nullopt, 0, true, nowhere));
    }
  }

  Report start() const { return detail::launch(stream_, kernel_, blocks_, arguments_, nowhere); }

  /// Every array, since a kernel must also leave its inputs alone.
  std::vector<Array> results() const {
    stream_.synchronize();
    std::vector<Array> arrays;
    for (const Case::Value& value : values_) {
      if (!std::holds_alternative<Array>(value)) continue;
      const detail::RawBuffer& buffer = buffers_[arrays.size()];
      buffer.read(arrays.emplace_back(std::get<Array>(value)).bytes.data(), buffer.size(), nowhere);
    }
    return arrays;
  }

  double least_microseconds() const {
    double least = HUGE_VAL;
    for (int round = 0; round < timed_launches; ++round) {
      least =
          std::min(least, detail::time_launch(stream_, kernel_, blocks_, arguments_).count() * 1e6);
    }
    return least;
  }

 private:
  Stream stream_;
  AnyKernel kernel_;
  int64_t blocks_;
  Values values_;
  std::vector<detail::RawBuffer> buffers_;
  std::vector<detail::Argument> arguments_;
};

std::vector<double> numbers_of(const Array& array) {
  std::vector<double> numbers;
  with_element_type(array.type, [&]<class T>(T element) {
    for (size_t at = 0; at < array.bytes.size(); at += sizeof(T)) {
      std::memcpy(static_cast<void*>(&element), &array.bytes[at], sizeof(T));
      numbers.push_back(static_cast<double>(element));
    }
  });
  return numbers;
}

/// The largest difference, as a part of the largest expected number.
double error_of(const Array& actual, const Array& expected) {
  if (actual.bytes == expected.bytes) return 0;
  const std::vector<double> got = numbers_of(actual);
  const std::vector<double> wanted = numbers_of(expected);
  double scale = std::numeric_limits<double>::min();
  double worst = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (std::isfinite(wanted[i])) scale = std::max(scale, std::fabs(wanted[i]));
    if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    const double difference = std::fabs(got[i] - wanted[i]);
    worst = std::max(worst, std::isnan(difference) ? HUGE_VAL : difference);
  }
  return worst / scale;
}

double tolerance_for(const Case& tested, ElementType type) {
  if (is_integer(type)) return 0;
  return std::max(tested.tolerance, type == ElementType::F16 ? 0x1p-9 : 0);
}

/// The model's verdict on a case, whose kernel is also compiled for the device by then.
struct Prepared {
  std::optional<AnyKernel> kernel;
  std::vector<Array> expected;
  double microseconds = 0;
  /// Why the chip or the model cannot run it, if there is no kernel.
  std::string obstacle;
};

Prepared prepare(const Case& tested, const Device& device) {
  const Device model("model", device.soc(), nowhere);
  Prepared prepared;
  try {
    const AnyKernel kernel = tested.load();
    const Launch launch(model, kernel, tested.blocks, tested.arguments(kernel));
    const Report report = launch.start();
    prepared.expected = launch.results();
    prepared.microseconds = Json::parse(report.json()).at("microseconds");
    prepared.kernel = kernel;
  } catch (const CompileError& error) {
    return {.obstacle = error.message()};
  } catch (const KernelError& error) {
    const auto& findings = error.findings();
    if (findings.empty() || findings.front().kind != Finding::Kind::Unsupported) throw;
    return {.obstacle = error.message()};
  }
  try {
    prepared.kernel->compile(device);
  } catch (const CompileError& error) {
    // What Tilewright itself refuses on this route has a line. A failure of CANN's tools has none.
    if (error.location().line == 0) throw;
    return {.obstacle = error.message()};
  }
  return prepared;
}

/// A compiler or headers that the first case lacks are missing for all.
void require_tools(const std::shared_future<Prepared>& first) {
  try {
    first.get();
  } catch (const UsageError&) {
    throw;
  } catch (const Error& for_the_report) {
    log_line(for_the_report.message());
  }
}

/// A line of the report.
Json judge(const Case& tested, const std::shared_future<Prepared>& preparing,
           const Device& device) {
  Json line{{"name", tested.name}, {"status", "failed"}};
  try {
    const Prepared& prepared = preparing.get();
    if (!prepared.kernel) {
      line.update({{"status", "skipped"}, {"message", prepared.obstacle}});
      return line;
    }
    const Launch launch(device, *prepared.kernel, tested.blocks,
                        tested.arguments(*prepared.kernel));
    launch.start();
    const std::vector<Array> results = launch.results();
    double worst = 0;
    for (size_t i = 0; i < results.size(); ++i) {
      const double error = error_of(results[i], prepared.expected[i]);
      const double bound = tolerance_for(tested, results[i].type);
      worst = std::max(worst, error);
      if (error > bound) line["message"] = cat("array ", i, " is off by ", error, ", over ", bound);
    }
    line.update({{"error", worst}, {"estimated_microseconds", prepared.microseconds}});
    if (device.name() != "model") line["measured_microseconds"] = launch.least_microseconds();
    if (!line.contains("message")) line["status"] = "passed";
  } catch (const Error& error) {
    line["message"] = error.message();
  }
  return line;
}

void print_row(const std::array<std::string, 5>& cells, const std::string& note) {
  char row[128];
  std::snprintf(row, sizeof row, "%-22s %-8s %9s %12s %12s", cells[0].c_str(), cells[1].c_str(),
                cells[2].c_str(), cells[3].c_str(), cells[4].c_str());
  std::cout << row << (note.empty() ? "" : "  ") << note << "\n" << std::flush;
}

void print(const Json& line) {
  const auto number = [&](const char* key, const char* format) {
    char text[32] = "";
    if (line.contains(key)) std::snprintf(text, sizeof text, format, line[key].get<double>());
    return std::string(text);
  };
  print_row({line["name"], line["status"], number("error", "%.1e"),
             number("measured_microseconds", "%.1f"), number("estimated_microseconds", "%.1f")},
            line.value("message", ""));
}

std::vector<Case> pick_cases(const chip::Chip& chip, const std::vector<std::string>& only) {
  std::vector<Case> cases = example_cases();
  std::ranges::move(instruction_cases(chip), std::back_inserter(cases));
  for (const std::string& name : only) {
    if (std::ranges::count(cases, name, &Case::name) > 0) continue;
    throw UsageError(cat("--only: there is no case '", name, "'; `--device model` lists them all"));
  }
  std::erase_if(cases, [&](const Case& each) {
    return !only.empty() && std::ranges::count(only, each.name) == 0;
  });
  return cases;
}

}  // namespace

AnyKernel load_text(const std::string& file, std::string_view text) {
  // A C++ file is read again when it is built for the card.
  static const TemporaryFolder folder;
  write_file(folder.path() / file, text);
  dump_stage(file, "given", text);
  return AnyKernel::load(folder.path() / file);
}

bool selftest(const SelftestOptions& options) {
  const bool is_named = !options.device.empty() || environment_variable("TILEWRIGHT_DEVICE");
  const Device device(is_named ? options.device : "npu", options.soc, nowhere);
  const std::vector<Case> cases = pick_cases(chip::find_chip(device.soc()), options.only);
  check_writable(options.report);

  // CANN's compiler takes seconds for each kernel, so several are prepared at once.
  std::vector<std::packaged_task<Prepared()>> tasks;
  std::vector<std::shared_future<Prepared>> futures;
  futures.reserve(cases.size());
  for (const Case& each : cases) {
    futures.emplace_back(tasks.emplace_back([&] { return prepare(each, device); }).get_future());
  }
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> workers(std::min<size_t>(thread_count(), tasks.size()));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&](const std::stop_token& token) {
      for (size_t i = next++; i < tasks.size() && !token.stop_requested(); i = next++) tasks[i]();
    });
  }

  require_tools(futures.front());

  Json report{{"version", report_version},
              {"tilewright", TILEWRIGHT_VERSION},
              {"device", device.description()},
              {"soc", device.soc()},
              {"codegen", environment_variable("TILEWRIGHT_CODEGEN").value_or("default")},
              {"complete", false},
              {"passed", 0},
              {"failed", 0},
              {"skipped", 0},
              {"cases", Json::array()}};
  std::cout << device.description() << ", against the model of " << device.soc() << "\n\n";
  print_row({"case", "status", "error", "measured us", "estimated us"}, "");
  for (size_t i = 0; i < cases.size(); ++i) {
    const Json line = judge(cases[i], std::exchange(futures[i], {}), device);
    print(line);
    Json& count = report[line["status"].get<std::string>()];
    count = count.get<int>() + 1;
    report["cases"].push_back(line);
    report["complete"] = i + 1 == cases.size();
    // After each case, since the next may hang the card.
    write_file(options.report, report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  }
  std::cout << "\n"
            << report["passed"] << " passed, " << report["failed"] << " failed, "
            << report["skipped"] << " skipped; the report is " << options.report << "\n";
  return report["failed"] == 0;
}

}  // namespace tw::cli
