#include "support/files.h"

#include <sys/stat.h>

#include <thread>

#include "testing.h"
#include "tilewright/error.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

TEST(Files, KeepEveryByte) {
  const ScratchFolder folder;
  std::string contents;
  for (int i = 0; i < 200'000; ++i) contents += static_cast<char>(i % 251);
  write_file(folder / "f", contents);
  EXPECT_EQ(read_file(folder / "f"), contents);
}

TEST(Files, ReplacingKeepsTheModeAndLeavesNothingBehind) {
  const ScratchFolder folder;
  write_file(folder / "f", "old");
  fs::permissions(folder / "f", fs::perms::owner_all);
  write_file(folder / "f", "");
  EXPECT_EQ(read_file(folder / "f"), "");
  EXPECT_EQ(fs::status(folder / "f").permissions(), fs::perms::owner_all);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, WritingFollowsALink) {
  const ScratchFolder folder;
  write_file(folder / "f", "old");
  fs::create_symlink("f", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "f"), "new");
}

TEST(Files, PassThroughAPipe) {
  const ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { write_file(folder / "pipe", "text"); });
  EXPECT_EQ(read_file(folder / "pipe"), "text");
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST(Files, FailuresNameTheFileAndTheCause) {
  const ScratchFolder folder;
  const fs::path missing = folder / "no/f";
  EXPECT_THAT([&] { read_file(missing); }, throws<UsageError>(missing, "read", "No such file"));
  EXPECT_THAT([&] { write_file(missing, ""); }, throws<UsageError>(missing, "write", "No such"));
  EXPECT_THAT([&] { read_file(folder.path()); }, throws<UsageError>("Is a directory"));
  EXPECT_THAT([&] { write_file(folder.path(), ""); }, throws<UsageError>("Is a directory"));
  EXPECT_THAT([] { read_file("/dev/zero"); }, throws<UsageError>("it is a device"));
}

}  // namespace
}  // namespace tw
