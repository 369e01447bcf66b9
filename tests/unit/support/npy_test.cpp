#include "support/npy.h"

#include "support/files.h"
#include "support/text.h"
#include "testing.h"
#include "tilewright/error.h"

namespace tw {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

std::string header(std::string_view descr, std::string_view shape, bool fortran_order = false) {
  return cat("{'descr': '", descr, "', 'fortran_order': ", fortran_order ? "True" : "False",
             ", 'shape': ", shape, ", }\n");
}

std::string npy(std::string_view header, std::string_view data, char version = 1) {
  return cat("\x93NUMPY", version, '\0', static_cast<char>(header.size()),
             static_cast<char>(header.size() >> 8), version == 1 ? "" : "\0\0"s, header, data);
}

Array read(std::string_view contents) {
  const ScratchFolder folder;
  write_file(folder / "a.npy", contents);
  return read_npy(folder / "a.npy");
}

void expect_refused(std::string_view contents, std::string_view cause) {
  EXPECT_THAT([&] { read(contents); }, throws<UsageError>("a.npy: error: ", cause));
}

TEST(Npy, WritesWhatNumPyWrites) {
  const ScratchFolder folder;
  write_npy(folder / "a.npy", {ElementType::I16, {2}, "abcd"});
  EXPECT_EQ(read_file(folder / "a.npy"),
            "\x93NUMPY\1\0v\0{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }"s +
                std::string(60, ' ') + "\nabcd");
}

TEST(Npy, EveryTypeComesBack) {
  const ScratchFolder folder;
  using enum ElementType;
  for (const ElementType type : {Mask, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32}) {
    Array array{type, {2, 3}, {}};
    for (int i = 0; i < 6 * size_of(type); ++i)
      array.bytes += static_cast<char>(type == Mask ? i % 2 : i);
    write_npy(folder / "a.npy", array);
    const Array again = read_npy(folder / "a.npy");
    EXPECT_EQ(again.type, type == BF16 ? U16 : type);
    EXPECT_EQ(again.shape, array.shape);
    EXPECT_EQ(again.bytes, array.bytes);
  }
}

TEST(Npy, ReadsEveryVersion) {
  for (const char version : {1, 2, 3}) {
    const Array array = read(npy(header("<f4", "(1,)"), "abcd", version));
    EXPECT_EQ(array.type, ElementType::F32);
    EXPECT_EQ(array.bytes, "abcd");
  }
}

TEST(Npy, ReadsTheHeadersOfOtherWriters) {
  const auto text = R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})"s;
  EXPECT_THAT(read(npy(text + std::string(300, ' '), "ab")).shape, ElementsAre(1, 2));
}

TEST(Npy, ReordersAxesAndBytes) {
  EXPECT_EQ(read(npy(header(">i4", "(2,)"), "abcdefgh")).bytes, "dcbahgfe");
  EXPECT_EQ(read(npy(header("|u1", "(2, 3, 2)", true), "agciekbhdjfl")).bytes, "abcdefghijkl");
  EXPECT_EQ(read(npy(header(">f2", "(2, 3)", true), "AaDdBbEeCcFf")).bytes, "aAbBcCdDeEfF");
}

TEST(Npy, ReadsScalarsAndEmptyArrays) {
  const Array scalar = read(npy(header("<f4", "()", true), "abcd"));
  EXPECT_THAT(scalar.shape, IsEmpty());
  EXPECT_EQ(scalar.bytes, "abcd");
  const Array empty = read(npy(header(">f4", "(3, 0)", true), ""));
  EXPECT_THAT(empty.shape, ElementsAre(3, 0));
  EXPECT_THAT(empty.bytes, IsEmpty());
}

TEST(Npy, MasksAreZeroOrOne) {
  EXPECT_EQ(read(npy(header("|b1", "(3,)"), "\0\1\xff"s)).bytes, "\0\1\1"s);
}

TEST(Npy, RefusesOtherTypesWithAWayOut) {
  expect_refused(npy(header("<V1", "()"), "1"), "view(np.uint8)");
  expect_refused(npy(header("<c8", "()"), "12345678"), "'<c8'; convert the array with astype");
  expect_refused(npy(header("", "()"), ""), "the type ''");
  expect_refused(npy(header("|V2", "()"), "12"), "view(np.uint16)");
  expect_refused(npy("{'descr': [('x', '<f4')]}", ""), "structured array");
}

TEST(Npy, RefusesOtherFiles) {
  expect_refused("1,2,3\n", "expected a .npy file");
  expect_refused("PK\3\4", "zip archive");
  expect_refused(npy(header("|u1", "()"), "a", 4), "got 4.0");
}

TEST(Npy, RefusesEveryTruncation) {
  const std::string text = header("<i2", "(2,)");
  const std::string whole = npy(text, "abcd");
  for (size_t size = 0; size < whole.size(); ++size) {
    expect_refused(whole.substr(0, size), size < 6 ? "expected a .npy file" : "cut short");
  }
  for (size_t size = 0; size <= text.find('}'); ++size) {
    expect_refused(npy(text.substr(0, size), "abcd"), "header is broken");
  }
}

TEST(Npy, RefusesBrokenHeaders) {
  expect_refused(npy("{'descr': '<f4', 'shape': ()}", ""), "'fortran_order' is missing");
  expect_refused(npy("{'shape': (), 'shape': ()}", ""), "'shape' is unknown or repeated");
  expect_refused(npy("{'fortran_order': 0}", ""), "expected True or False");
  expect_refused(npy(header("|u1", "()") + "x", "a"), "expected nothing after");
  expect_refused(npy(header("|u1", "(-1,)"), ""), "expected a size");
  expect_refused(npy(header("|u1", "(99999999999999999999,)"), ""), "expected a size");
}

TEST(Npy, RefusesShapesThatDoNotFitTheData) {
  expect_refused(npy(header("<i2", "(2,)"), "abcde"),
                 "too long: expected 4 bytes for 2xi16, got 5");
  expect_refused(npy(header("<f4", "(4294967296, 4294967296)"), ""), "no array can have the shape");
  expect_refused(npy(header("|u1", cat("(", list_text(std::vector(65, 1), ","), ")")), "a"),
                 "at most 64 axes");

  const ScratchFolder folder;
  const Array short_array{ElementType::F32, {2}, "abcd"};
  EXPECT_THAT([&] { write_npy(folder / "a.npy", short_array); }, throws<UsageError>("cut short"));
}

}  // namespace
}  // namespace tw
