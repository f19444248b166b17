#include <fcntl.h>
#include <sys/stat.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/exec/remote/mailbox_writer.h"
#include "orchestrator/exec/slurm/allocation.h"
#include "orchestrator/exec/slurm/commands.h"
#include "support/project.h"

namespace sweep::test {
namespace {

TEST(SlurmRequest, GpusJoinTheUsersOtherResourcesAndYieldToTheirGpus) {
  const auto request_with = [](std::vector<std::string> options) {
    return shell_line(slurm::job_request({.slurm = SlurmSettings{.options = std::move(options)}, .gpus = 2}));
  };
  EXPECT_EQ(request_with({}), "--gres=gpu:2");
  EXPECT_EQ(request_with({"--gres=tmp:9G"}), "--gres=tmp:9G,gpu:2");
  EXPECT_EQ(request_with({"--gres=gpumem:20g"}), "--gres=gpumem:20g,gpu:2");
  EXPECT_EQ(request_with({"--gres", "tmp:9G"}), "--gres tmp:9G,gpu:2");
  EXPECT_EQ(request_with({"--gres=gpu:a100:1"}), "--gres=gpu:a100:1");
  EXPECT_EQ(request_with({"--gpus=a100:1"}), "--gpus=a100:1");
}

TEST(SlurmAllocation, StepsGetTheGpusOfEachNodeAndTheirCpus) {
  const auto nodes = slurm::read_allocation("12(x4),16,8", R"(JobId=7 JobName=wrap
   JOB_GRES=gpu:16
     Nodes=a[08-10],b CPU_IDs=0-11 Mem=0 GRES=gpu:a100:3(IDX:0-1,3),tmp:9(CNT:9)
     Nodes=c CPU_IDs=0-15 Mem=0 GRES=gpu:v100:2(IDX:0-1),gpu:t4:2(IDX:2-3)
     Nodes=d CPU_IDs=0-7 Mem=0 GRES=
)");
  const auto plan = [&](int jobs, std::optional<double> gpus) {
    const SlotPlan steps = slurm::plan_steps({.jobs = jobs, .gpus = gpus}, nodes);
    return std::vector<std::int64_t>{std::ssize(steps.slots), steps.gpus, steps.threads};
  };
  EXPECT_THAT(plan(99, 1), ElementsAre(16, 1, 4));
  EXPECT_THAT(plan(99, 2), ElementsAre(6, 2, 8));
  EXPECT_THAT(plan(99, 0), ElementsAre(72, 0, 1));
  EXPECT_THAT(plan(99, std::nullopt), ElementsAre(16, 1, 4));
  EXPECT_THAT(plan(5, std::nullopt), ElementsAre(5, 0, 1));  // a node each, with all its GPUs
}

TEST(MailboxWriter, TriesAFailedWriteAgain) {
  const TempFolder folder;
  remote::Mailbox mailbox(folder.path(), "0.1");
  mailbox.prepare({});
  fs::remove(folder / "0.1.events");
  // The writer reads this file after a failed write. As a pipe, it tells us when that is.
  fs::remove(folder / "0.1.control");
  ASSERT_EQ(::mkfifo((folder / "0.1.control").c_str(), 0600), 0);
  EventLoop loop;
  {
    remote::MailboxWriter writer(mailbox, loop, 600, [](remote::ControlCommand) {});
    writer.send(remote::WarningEvent{"first"});
    Descriptor control;
    ASSERT_TRUE(eventually([&] {
      return static_cast<bool>(control = try_open(folder / "0.1.control", O_WRONLY | O_NONBLOCK));
    }));
    fs::rename(folder.write("empty", ""), folder / "0.1.control");
    folder.write("0.1.events", R"({"is": "warn)");
    control.close();
    writer.send(remote::WarningEvent{"second"});
  }
  const std::vector<remote::Event> events = mailbox.receive();
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(std::get<remote::WarningEvent>(events[0]).text, "first");
}

}  // namespace
}  // namespace sweep::test
