#include "support/environment.h"

#include "support/files.h"
#include "testing.h"

namespace tw {
namespace {

std::string logged_with(const std::optional<std::string>& setting) {
  const ScopedVariable variable("TILEWRIGHT_LOG", setting);
  testing::internal::CaptureStderr();
  log_line("hello");
  return testing::internal::GetCapturedStderr();
}

TEST(Environment, LogsOnlyWhenAsked) {
  EXPECT_EQ(logged_with("1"), "tilewright: hello\n");
  EXPECT_EQ(logged_with("0"), "");
  EXPECT_EQ(logged_with(""), "");
  EXPECT_EQ(logged_with(std::nullopt), "");
}

TEST(Environment, DumpingCreatesTheFolder) {
  const ScratchFolder folder;
  const ScopedVariable variable("TILEWRIGHT_DUMP_DIR", folder / "a/b");
  EXPECT_TRUE(is_dumping());
  dump_stage("softmax", "mlir", "text");
  EXPECT_EQ(read_file(folder / "a/b/softmax.mlir"), "text");
}

TEST(Environment, AnEmptyVariableIsUnset) {
  const ScopedVariable variable("TILEWRIGHT_DUMP_DIR", "");
  EXPECT_FALSE(is_dumping());
}

}  // namespace
}  // namespace tw
