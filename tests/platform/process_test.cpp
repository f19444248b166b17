#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "orchestrator/platform/channel.h"
#include "orchestrator/platform/event_loop.h"
#include "orchestrator/platform/process_table.h"
#include "orchestrator/platform/spawn.h"
#include "support/files.h"

namespace sweep::test {
namespace {

TEST(Spawn, SaysWhatFailedAndLeavesNoZombie) {
  const Spawned no_program = spawn({"/no/such/program", {"x"}, {}, "/"});
  const Spawned no_folder = spawn({"/bin/true", {"x"}, {}, "/no/such/folder"});
  EXPECT_EQ(no_program.error, ENOENT);
  EXPECT_FALSE(no_program.chdir_failed);
  EXPECT_TRUE(no_folder.chdir_failed);
  EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(ProcessTable, NeverSignalsAProcessThatOnlyHasTheSamePid) {
  const TempFolder folder;
  fs::copy_file("/bin/sleep", folder / "a) Z (b");
  const pid_t pid = spawn({folder / "a) Z (b", {"sleep", "1000"}, {}, "/"}).pid;
  ASSERT_TRUE(eventually([&] { return process_info(pid)->name == "a) Z (b"; }));
  const ProcessInfo real = process_info(pid).value();
  EXPECT_EQ(real.parent, ::getpid());

  signal_process({.pid = pid, .start_ticks = real.start_ticks - 1}, SIGKILL);
  signal_process(real, SIGTERM);
  int status = 0;
  ::waitpid(pid, &status, 0);
  EXPECT_EQ(WTERMSIG(status), SIGTERM);
  EXPECT_FALSE(is_running(real));
}

TEST(Channel, CarriesWordsAndDescriptorsAndThenItsEnd) {
  auto [left, right] = Channel::make_pair();
  Pipe pipe = make_pipe();
  ASSERT_TRUE(left.send({"a", "", "b c"}, {pipe.write_end.get()}));
  const auto message = right.receive().value();
  EXPECT_THAT(message.words, ::testing::ElementsAre("a", "", "b c"));
  ASSERT_TRUE(try_write(message.descriptors.at(0).get(), "x"));
  char received = 0;
  EXPECT_EQ(::read(pipe.read_end.get(), &received, 1), 1);
  left = Channel(Descriptor());
  EXPECT_FALSE(right.receive());
}

TEST(EventLoop, ADroppedHandleIsNeverCalled) {
  EventLoop loop;
  Pipe pipe = make_pipe();
  pipe.write_end.close();
  int calls = 0;
  EventLoop::Handle cancelled = loop.after(0, [&] { calls += 100; });
  cancelled.reset();
  EventLoop::Handle last;
  EventLoop::Handle watch = loop.when_readable(pipe.read_end.get(), [&] {
    if (++calls < 3) return;
    watch.reset();
    last = loop.after(0.001, [&] { loop.quit(); });
  });
  loop.run();
  EXPECT_EQ(calls, 3);
}

}  // namespace
}  // namespace sweep::test
