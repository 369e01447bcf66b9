// The disk cache under races, kills and strangers, and its bounds. All that is cached goes this
// way.

#include "toolchain/disk_cache.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <iomanip>

#include "children.h"
#include "support/text.h"
#include "testing.h"

namespace tw::toolchain {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// All lie in one part of the cache.
std::string key_of(int number) { return cat("a", std::setw(31), std::setfill('0'), number); }

std::string contents_of(int number) {
  return std::string(20'000 + number, static_cast<char>('a' + number));
}

/// This process is killed when it writes past that place in a file.
void die_writing_at(rlim_t bytes) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
}

class DiskCache : public testing::Test {
 protected:
  fs::path path_of(int number) const { return folder / (key_of(number) + ".tilewright"); }
  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  static void age(const fs::path& path, int hours) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }

  /// A file that takes no room on the disk.
  static void make_old_file(const fs::path& path, uintmax_t bytes, int hours) {
    std::ofstream(path).close();
    fs::resize_file(path, bytes);
    age(path, hours);
  }

  static void race(const std::function<bool(int)>& racer) {
    std::array<pid_t, 8> children{};
    for (int i = 0; i < 8; ++i) children[i] = start_child([&] { return racer(i); });
    for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
  }

  ScratchFolder home;
  fs::path folder = home / "new" / "cache";
  ScopedVariable variable{"TILEWRIGHT_CACHE_DIR", folder.string() + "/"};
};

TEST_F(DiskCache, IsPrivateWhateverTheUmask) {
  const mode_t before = umask(0);
  write_cache(key_of(0), "code");
  add_cached_line("lines", "line");
  umask(before);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  ASSERT_EQ(files().size(), 2);
  for (const fs::path& file : files()) {
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST_F(DiskCache, TrustsNothingThatOthersCanWrite) {
  write_cache(key_of(0), "code");
  add_cached_line("lines", "line");
  for (const fs::perms right : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(folder, right, fs::perm_options::add);
    EXPECT_EQ(read_cache(key_of(0)), std::nullopt);
    EXPECT_THAT(read_cached_lines("lines"), Not(HasSubstr("line")));
    write_cache(key_of(1), "code");
    EXPECT_EQ(files().size(), 2);
    fs::permissions(folder, right, fs::perm_options::remove);

    fs::permissions(path_of(0), right, fs::perm_options::add);
    EXPECT_EQ(read_cache(key_of(0)), std::nullopt);
    write_cache(key_of(0), "code");
    EXPECT_EQ(read_cache(key_of(0)), "code");
  }
}

TEST_F(DiskCache, TrustsNothingOfAnotherUser) {
  write_cache(key_of(0), "code");
  for (const fs::path& path : {folder, path_of(0)}) {
    if (chown(path.c_str(), geteuid() + 1, -1) != 0) GTEST_SKIP() << "only root gives files away";
    EXPECT_EQ(read_cache(key_of(0)), std::nullopt);
    ASSERT_EQ(chown(path.c_str(), geteuid(), -1), 0);
    EXPECT_EQ(read_cache(key_of(0)), "code");
  }
}

TEST_F(DiskCache, TakesNoEntryUnderAnotherKey) {
  write_cache(key_of(0), "code");
  fs::rename(path_of(0), path_of(1));
  EXPECT_EQ(read_cache(key_of(1)), std::nullopt);
}

TEST_F(DiskCache, ReplacesALinkOrAPipe) {
  write_cache(key_of(0), "code");
  fs::rename(path_of(0), home / "elsewhere");
  fs::create_symlink(home / "elsewhere", path_of(0));
  ASSERT_EQ(mkfifo(path_of(1).c_str(), 0600), 0);
  const uintmax_t size = fs::file_size(home / "elsewhere");
  for (const int number : {0, 1}) {
    EXPECT_EQ(read_cache(key_of(number)), std::nullopt);
    write_cache(key_of(number), "longer code");
    EXPECT_EQ(read_cache(key_of(number)), "longer code");
  }
  EXPECT_EQ(fs::file_size(home / "elsewhere"), size);
}

TEST_F(DiskCache, AKilledWriterLosesNothingAndItsFileIsSweptUp) {
  write_cache(key_of(0), contents_of(0));
  for (const rlim_t bytes : {0, 10, 32, 20'031}) {
    const pid_t writer = start_child([&] {
      die_writing_at(bytes);
      write_cache(key_of(0), contents_of(0));
      return true;
    });
    EXPECT_EQ(WTERMSIG(status_of(writer)), SIGKILL);
    EXPECT_EQ(read_cache(key_of(0)), contents_of(0));
  }
  // Their writers could still be at work.
  write_cache(key_of(1), "code");
  EXPECT_EQ(files().size(), 6);
  for (const fs::path& file : files()) age(file, 2);
  write_cache(key_of(1), "code");
  EXPECT_THAT(files(), testing::UnorderedElementsAre(path_of(0), path_of(1)));
}

TEST_F(DiskCache, AKilledWriterSpoilsNoOtherLine) {
  add_cached_line("lines", "first");
  const pid_t writer = start_child([&] {
    die_writing_at(9);
    add_cached_line("lines", "second");
    return true;
  });
  EXPECT_EQ(WTERMSIG(status_of(writer)), SIGKILL);
  add_cached_line("lines", "third");
  EXPECT_THAT(read_cached_lines("lines"), testing::EndsWith("first\nsec\nthird\n"));
}

TEST_F(DiskCache, AnEntryStaysWholeWhileEightProcessesWriteIt) {
  race([](int racer) {
    for (int round = 0; round < 100; ++round) {
      const int number = (round + racer) % 3;
      write_cache(key_of(number), contents_of(number));
      if (read_cache(key_of(number)) != contents_of(number)) return false;
    }
    return true;
  });
  EXPECT_EQ(files().size(), 3);
}

TEST_F(DiskCache, DropsWhatWasUsedLeastRecently) {
  constexpr uintmax_t mib = 1 << 20;
  write_cache(key_of(0), "old, but in use");
  age(path_of(0), 100);
  for (int number = 1; number <= 4; ++number) make_old_file(path_of(number), 20 * mib, number);
  const std::array users_own{folder / key_of(9), folder / "notes.tilewright"};
  for (const fs::path& file : users_own) make_old_file(file, 100 * mib, 1000);

  ASSERT_TRUE(read_cache(key_of(0)));
  write_cache(key_of(5), std::string(5 * mib, 'x'));
  EXPECT_THAT(files(), testing::UnorderedElementsAre(path_of(0), path_of(1), path_of(2), path_of(5),
                                                     users_own[0], users_own[1]));
}

TEST_F(DiskCache, KeepsABoundedNumberOfEntries) {
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
  for (int number = 1; number <= 1100; ++number) make_old_file(path_of(number), 1, number);
  write_cache(key_of(0), "code");
  EXPECT_EQ(files().size(), 1024);
  EXPECT_TRUE(fs::exists(path_of(1023)));
  EXPECT_EQ(read_cache(key_of(0)), "code");
}

TEST_F(DiskCache, LinesAreBoundedAndRacersLoseNone) {
  const auto fill = [](char letter) { add_cached_line("lines", std::string(4 << 20, letter)); };
  fill('X');
  fill('Y');
  race([](int racer) {
    add_cached_line("lines", cat("racer ", racer));
    return true;
  });
  const std::string lines = read_cached_lines("lines");
  EXPECT_EQ(lines.find('X'), std::string::npos);
  EXPECT_NE(lines.find('Y'), std::string::npos);
  for (int racer = 0; racer < 8; ++racer) {
    EXPECT_NE(lines.find(cat("\nracer ", racer, "\n")), std::string::npos);
  }
}

}  // namespace
}  // namespace tw::toolchain
