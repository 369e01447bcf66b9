// The caches of compiled code, seen through TILEWRIGHT_LOG.

#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "runtime/fixtures.h"

namespace tw {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Caches : public testing::Test {
 protected:
  static std::string log_of(const std::function<void()>& function) {
    const ScopedVariable logging("TILEWRIGHT_LOG", "1");
    testing::internal::CaptureStderr();
    EXPECT_NO_THROW(function());
    return testing::internal::GetCapturedStderr();
  }

  bool computes(int shift = 3, int count = 20) const {
    Buffer data = zero_buffer<int64_t>(count);
    run(Kernel{name, affine}, 2, data, 1, shift);
    return data.to_host() == Longs(count, shift);
  }

  /// A child leaves its kernel on disk, but not in the memory of this process.
  std::string log_of_child() const {
    return log_of([&] { EXPECT_EQ(status_of(start_child([&] { return computes(); })), 0); });
  }

  std::vector<fs::path> entries() const { return {fs::directory_iterator(folder.path()), {}}; }

  std::string name = fresh_name();
  ScratchFolder folder;
  ScopedVariable cache{"TILEWRIGHT_CACHE_DIR", folder.path()};
};

auto is_one_line_with(const std::string& text) {
  return testing::MatchesRegex("[^\n]*" + text + "[^\n]*\n");
}

TEST_F(Caches, NeedlessRecompiles) {
  const auto launch_many = [&] {
    for (int i = 0; i < 100; ++i) EXPECT_TRUE(computes(i, i));
  };
  EXPECT_THAT(log_of(launch_many), is_one_line_with(name + ": compiled for"));
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(Caches, StaleCapturedValue) {
  for (const int k : {2, 3, 2}) {
    EXPECT_THAT(evaluate([k](auto x) { return k * x; }, Ints{1}), ElementsAre(k));
  }
}

TEST_F(Caches, StaleToolchain) {
  if (Device().description().find("AVX-512") == std::string::npos) {
    GTEST_SKIP() << "this processor has one instruction set to offer";
  }
  const Kernel kernel{name, affine};
  const auto compile = [&] { kernel.compile(Device()); };
  EXPECT_THAT(log_of(compile), is_one_line_with("compiled for AVX-512"));
  const ScopedVariable narrower("TILEWRIGHT_CPU_ISA", "avx2");
  EXPECT_THAT(log_of(compile), is_one_line_with("compiled for AVX2"));
  EXPECT_EQ(entries().size(), 2);
  EXPECT_TRUE(computes());
}

TEST_F(Caches, ALaterProcessLoadsFromDisk) {
  EXPECT_THAT(log_of_child(), is_one_line_with("compiled"));
  EXPECT_THAT(log_of_child(), is_one_line_with("loaded from the disk cache"));
}

TEST_F(Caches, LaunchOverhead) {
  const Kernel kernel{name, affine};
  kernel.compile(Device());
  ASSERT_TRUE(fs::remove(entries().at(0)));
  EXPECT_EQ(log_of([&] { run(kernel, 1, zero_buffer<int64_t>(16), 1, 1); }), "");
  EXPECT_THAT(entries(), ElementsAre());
}

TEST_F(Caches, CacheRace) {
  const pid_t killed_mid_write = start_child([&] {
    const rlimit no_core{0, 0};
    const rlimit short_files{100, 100};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &short_files);
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    return computes();
  });
  EXPECT_EQ(WTERMSIG(status_of(killed_mid_write)), SIGKILL);

  std::array<pid_t, 16> children{};
  for (pid_t& child : children) child = start_child([&] { return computes(); });
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
  EXPECT_THAT(log_of_child(), is_one_line_with("loaded from the disk cache"));
}

TEST_F(Caches, DamagedCache) {
  log_of_child();
  const fs::path entry = entries().at(0);
  const std::function<void()> damages[] = {
      [&] { fs::resize_file(entry, fs::file_size(entry) / 2); }, [&] { fs::resize_file(entry, 0); },
      [&] { std::fstream(entry, std::ios::in | std::ios::out).seekp(200) << "garbage"; }};
  for (const auto& damage : damages) {
    damage();
    EXPECT_THAT(log_of_child(), testing::AllOf(HasSubstr("is damaged"), HasSubstr("compiled")));
    EXPECT_THAT(log_of_child(), is_one_line_with("loaded from the disk cache"));
  }
}

// Permissions do not stop root, so these put something in the way.
TEST_F(Caches, UnwritableCache) {
  log_of_child();
  const fs::path entry = entries().at(0);
  fs::remove(entry);
  fs::create_directories(entry / "occupied");
  EXPECT_THAT(log_of_child(), HasSubstr("cannot write"));

  std::ofstream(folder / "file") << "no folder";
  const ScopedVariable under_a_file("TILEWRIGHT_CACHE_DIR", folder / "file" / "cache");
  EXPECT_THAT(log_of_child(), HasSubstr("cannot write"));
}

}  // namespace
}  // namespace tw
