// What the examples share: their flags, and checking a result against float64.
#pragma once

#include <tilewright/tilewright.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

class Example {
 public:
  /// What an example adds to the command line of all.
  struct Flags {
    struct File {
      std::string flag;
      std::string help;
      std::string& path;
    };

    /// The chip if neither --soc nor TILEWRIGHT_SOC names one. Empty for the library's default.
    std::string soc;
    std::vector<File> files;
  };

  /// Reads the flags, runs the body, prints PASS or FAIL and returns the exit status.
  static int main(int argc, char** argv, const std::string& about,
                  const std::function<void(Example&)>& body, const Flags& flags = {});

  /// From --device and --soc. On the model, every warning is an error.
  const tw::Device& device() const { return device_; }

  /// With --emit, prints that stage of the kernel and returns true: the example should stop.
  bool emits(const tw::AnyKernel& kernel);

  /// On the model, prints the estimated cycles of these launches together.
  void show_cycles(const std::string& what, const std::vector<tw::Report>& launches) const;

  /// Prints the largest absolute error, and fails the example if it is over the bound.
  template <class T>
  void check(const std::string& what, const std::vector<T>& actual,
             const std::vector<double>& expected, double bound) {
    compare(what, std::vector<double>(actual.begin(), actual.end()), expected, bound);
  }

 private:
  Example(tw::Device device, std::optional<tw::Stage> stage)
      : device_(std::move(device)), stage_(stage) {}
  void compare(const std::string& what, const std::vector<double>& actual,
               const std::vector<double>& expected, double bound);

  tw::Device device_;
  std::optional<tw::Stage> stage_;
  bool has_failed_ = false;
  bool has_emitted_ = false;
};

/// 3 sin(0.01 i), for i from 0.
std::vector<float> wave(size_t count);

/// The softmax of each row, in float64.
std::vector<double> reference_softmax(std::span<const float> values, size_t columns);
