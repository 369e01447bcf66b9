// Progress, interrupts and leftovers. tests/process has them as a user meets them.

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "support/interrupts.h"
#include "support/leftovers.h"
#include "support/progress.h"
#include "testing.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Takes the place of standard error.
class Terminal {
 public:
  Terminal() {
    unlockpt(screen_);
    const int device = open(ptsname(screen_), O_RDWR | O_NOCTTY);
    dup2(device, STDERR_FILENO);
    close(device);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    dup2(before_, STDERR_FILENO);
    close(before_);
    close(screen_);
  }

  std::string read_until(std::string_view end) const {
    std::string text;
    for (char next = 0; !text.ends_with(end) && read(screen_, &next, 1) == 1;) text += next;
    return text;
  }

 private:
  ScopedVariable kind_{"TERM", "xterm"};
  int screen_ = posix_openpt(O_RDWR | O_NOCTTY);
  int before_ = dup(STDERR_FILENO);
};

TEST(Progress, ShowsTheOldestWorkAndMakesRoomForOtherText) {
  const Terminal terminal;
  Progress oldest("running", "a\x1b[2Jb", 8);
  oldest.blocks_done = 3;
  const std::jthread others([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Progress newer("compiling", "another");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  EXPECT_THAT(terminal.read_until(" s"), testing::HasSubstr("running a?[2Jb: 3 of 8 blocks, "));
  Progress::make_room();
  std::fputs("other text", stderr);
  EXPECT_THAT(terminal.read_until("other text"), testing::EndsWith("\x1b[Kother text"));
}

TEST(Interrupts, AbandonWorkThatGoesOnAlone) {
  set_interrupt_check([] { throw std::range_error("enough"); });
  std::promise<void> may_end;
  const auto has_ended = std::make_shared<std::promise<void>>();
  const auto work = [has_ended, leave = may_end.get_future().share()] {
    leave.wait();
    has_ended->set_value();
  };
  EXPECT_THROW(run_interruptibly(work), std::range_error);
  may_end.set_value();
  has_ended->get_future().wait();

  set_interrupt_check([] {});
  EXPECT_EQ(run_interruptibly([] { return 7; }), 7);
  EXPECT_THAT([] { run_interruptibly([] { throw UsageError("mine"); }); },
              throws<UsageError>("mine"));
  set_interrupt_check(nullptr);
}

TEST(LeftoversDeathTest, OnlyWhatIsStillUnfinishedIsRemoved) {
  const ScratchFolder folder;
  const auto die = [&] {
    setenv("TMPDIR", folder.path().c_str(), /*replace=*/1);
    const TemporaryFolder temporary;
    for (int i = 0; i < 200; ++i) std::ofstream(temporary.path() / std::to_string(i)).close();
    for (const char* name : {"finished", "unfinished", "parents"})
      std::ofstream(folder / name).close();
    std::ignore = Leftover(folder / "finished");
    const Leftover unfinished(folder / "unfinished");
    Leftover::remove_all();
    _exit(0);
  };
  const Leftover parents(folder / "parents");
  EXPECT_EXIT(die(), testing::ExitedWithCode(0), "");
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(folder.path()), {}),
              testing::UnorderedElementsAre(folder / "finished", folder / "parents"));
}

}  // namespace
}  // namespace tw
