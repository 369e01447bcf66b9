#include "tilewright/error.h"

#include "support/files.h"
#include "testing.h"

namespace tw {
namespace {

/// What follows the first line of an error at this place in a file with these contents.
std::string excerpt(const std::string& contents, unsigned line, unsigned column) {
  const ScratchFolder folder;
  write_file(folder / "k.cpp", contents);
  const std::string text = Error("bad", {folder / "k.cpp", line, column}).what();
  return text.substr(text.find("error: bad") + std::string_view("error: bad").size());
}

TEST(Error, GivesAsMuchOfThePlaceAsItHas) {
  EXPECT_STREQ(Error("bad").what(), "error: bad");
  EXPECT_STREQ(Error("bad", {"gone.cpp"}).what(), "gone.cpp: error: bad");
  EXPECT_STREQ(Error("bad", {"gone.cpp", 3}).what(), "gone.cpp:3: error: bad");
  EXPECT_STREQ(Error("bad", {"gone.cpp", 3, 7}).what(), "gone.cpp:3:7: error: bad");
}

TEST(Error, KeepsItsPartsApart) {
  const CompileError error("bad", {"gone.cpp", 3, 7});
  EXPECT_EQ(error.message(), "bad");
  EXPECT_EQ(error.location().file, "gone.cpp");
  EXPECT_EQ(error.location().line, 3U);
  EXPECT_EQ(error.location().column, 7U);
}

TEST(Error, PointsIntoTheLine) {
  EXPECT_EQ(excerpt("one\na + b\n", 2, 3), "\na + b\n  ^");
  EXPECT_EQ(excerpt("\ta + b\r\n", 1, 4), "\n\ta + b\n\t  ^");
  EXPECT_EQ(excerpt("a + b", 1, 0), "\na + b");
  EXPECT_EQ(excerpt("a + b", 1, 99), "\na + b");
}

TEST(Error, QuotesNothingUnreadable) {
  EXPECT_EQ(excerpt("one\n", 5, 1), "");
  EXPECT_EQ(excerpt("a\x01z\n", 1, 1), "");
  EXPECT_EQ(excerpt(std::string(1000, 'x'), 1, 1), "");
}

}  // namespace
}  // namespace tw
