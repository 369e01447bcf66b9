// Reading and printing whole files. tests/lit/tile covers the operations.

#include "ir/diagnostics.h"
#include "ir/tile/kernel.h"
#include "testing.h"

namespace tw::tile {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view two_kernels = R"(func.func @first() { return }
func.func @second() {
  tile.barrier
  return
})";

class TileText : public testing::Test {
 protected:
  mlir::OwningOpRef<mlir::ModuleOp> read(std::string_view text, std::string_view file = "k.mlir") {
    return parse(*context_, text, file);
  }

  std::string print_second(std::string_view text, Locations locations) {
    return print(read(text)->lookupSymbol<mlir::func::FuncOp>("second"), locations);
  }

  void expect_refused(std::string_view text, std::string_view message) {
    EXPECT_THAT([&] { read(text); }, throws<CompileError>(message));
  }

 private:
  std::unique_ptr<mlir::MLIRContext> context_ = make_context();
};

TEST_F(TileText, PrintsOneKernelWithTheVersion) {
  const std::string text = print_second(two_kernels, Locations::Omit);
  EXPECT_THAT(text, HasSubstr("tile.version = 1"));
  EXPECT_THAT(text, Not(HasSubstr("@first")));
  EXPECT_THAT(text, Not(HasSubstr("k.mlir")));
  EXPECT_EQ(print_second(text, Locations::Omit), text);
}

TEST_F(TileText, LocationsSurvivePrinting) {
  auto module = read(print_second(two_kernels, Locations::Keep), "copy.mlir");
  auto kernel = module->lookupSymbol<mlir::func::FuncOp>("second");
  const Location barrier = ir::to_location(kernel.front().front().getLoc());
  EXPECT_EQ(barrier.file, "k.mlir");
  EXPECT_EQ(barrier.line, 3U);
}

TEST_F(TileText, SkipsAByteOrderMark) {
  EXPECT_TRUE(read("\xEF\xBB\xBF" + std::string(two_kernels))->lookupSymbol("first"));
}

TEST_F(TileText, ErrorsGiveTheirPlace) {
  expect_refused("func.func @k() {\n  tile.nothing\n}", "k.mlir:2:3: error: ");
  expect_refused("\nfunc.func private @k()", "k.mlir:2:1: error: kernel 'k': expected a body");
  expect_refused({"ML\xefR\0", 5}, "k.mlir: error: expected tile IR as UTF-8 text");
}

TEST_F(TileText, EveryTruncationOfAKernelIsRefused) {
  for (size_t size = two_kernels.find("@second"); size < two_kernels.size(); ++size) {
    expect_refused(two_kernels.substr(0, size), "k.mlir:");
  }
}

TEST_F(TileText, RefusesWhatWouldCrashTheParser) {
  expect_refused("\n#a = " + std::string(100'000, '['), "k.mlir:2: error: brackets are nested");
  expect_refused("#a = array<index: 1, 0>", "k.mlir:1: error: expected array<i64>");
}

TEST_F(TileText, BracketsInStringsAndCommentsDoNotNest) {
  const std::string brackets(1000, '(');
  const std::string text =
      "// " + brackets + "\nfunc.func @k() { tile.print \"\\\"" + brackets + "\" return }";
  EXPECT_TRUE(read(text)->lookupSymbol("k"));
}

}  // namespace
}  // namespace tw::tile
