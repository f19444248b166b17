#include "orchestrator/model/error_line.h"

#include <gmock/gmock.h>

namespace sweep {
namespace {

const std::string kFrames =
    "Traceback (most recent call last):\n  File \"train.py\", line 9, in <module>\n    fit()\n";
const std::string kFarewell =
    "wandb: Waiting for W&B process to finish... (failed 1).\nwandb: Run summary:\nwandb: error 0.3\n"
    "wandb: Synced 5 files\n";

TEST(ErrorLine, IsTheExceptionWhateverFollowsIt) {
  const std::string cuda = "RuntimeError: CUDA error: device-side assert triggered";
  for (const std::string& after :
       {std::string(), kFarewell,
        std::string("CUDA kernel errors might be asynchronously reported at some other API call\n"
                    "For debugging consider passing CUDA_LAUNCH_BLOCKING=1\n"),
        std::string("\nSet the environment variable HYDRA_FULL_ERROR=1 for a complete stack trace.\n"),
        std::string("srun: error: node3: task 0: Exited with exit code 1\n"),
        "Exception ignored in: <function Pool.__del__>\n" + kFrames +
            "OSError: [Errno 9] Bad file descriptor\n",
        kFrames + "torch.distributed.elastic.multiprocessing.errors.ChildFailedError: \n=====\ntrain.py "
                  "FAILED\n"}) {
    EXPECT_EQ(find_error_line("UserWarning: slow\n" + kFrames + cuda + "\n" + after), cuda) << after;
  }
}

TEST(ErrorLine, IsTheLastOfAChainUnderAnyName) {
  EXPECT_EQ(find_error_line(kFrames +
                            "KeyError: 'a'\n\nDuring handling of the above exception, another exception "
                            "occurred:\n\n" +
                            kFrames + "data.Corrupt: shard 3\n" + kFarewell),
            "data.Corrupt: shard 3");
  EXPECT_EQ(find_error_line(kFrames + "wandb: Synced 5 files\nStopIteration\n"), "StopIteration");
  EXPECT_EQ(find_error_line("[rank1]: Traceback (most recent call last):\n[rank1]:   File \"t.py\", line 1\n"
                            "[rank1]: \x1b[31mAssertionError\x1b[0m\r\n"),
            "AssertionError");
}

TEST(ErrorLine, IsFoundWithoutPython) {
  EXPECT_EQ(find_error_line("usage: t.py [-h]\nt.py: error: unrecognized arguments: --x=1\n" + kFarewell),
            "t.py: error: unrecognized arguments: --x=1");
  EXPECT_EQ(
      find_error_line("terminate called after throwing an instance of 'c10::Error'\n  what():  NCCL timeout\n"
                      "frame #0: c10::Error::Error() + 0x57\n"),
      "what():  NCCL timeout");
  EXPECT_EQ(find_error_line("KeyError: 2\n"), "KeyError: 2");
  EXPECT_EQ(find_error_line("the width must be even\n" + kFarewell), "the width must be even");
  EXPECT_EQ(find_error_line("", "epoch 1 loss 2\nout of memory\n"), "out of memory");
}

TEST(ErrorLine, IsEmptyWhenNothingNamesAnError) {
  EXPECT_EQ(find_error_line(kFarewell, "done\n"), "");
  EXPECT_EQ(find_error_line(" 40%|####  | 4/10 [00:01<00:02, 3it/s]\nepoch 3 loss 0.2\n", "Error: 0.25\n"),
            "");
  EXPECT_EQ(find_error_line("a.py:3: UserWarning: cannot pin memory\n  warnings.warn(text)\n"), "");
}

TEST(ErrorLine, IsCutBetweenCharacters) {
  std::string line = "ValueError: a";
  for (int i = 0; i < 1000; ++i) line += "é";
  EXPECT_THAT(find_error_line(line), ::testing::AllOf(::testing::EndsWith("é..."), ::testing::SizeIs(404)));
}

TEST(ErrorLine, GroupsErrorsThatDifferInNumbers) {
  EXPECT_EQ(error_group_key("Tried to allocate 2.00 GiB at 0x7fa0"),
            error_group_key("Tried to allocate 512 MiB at 0x10"));
  EXPECT_NE(error_group_key("KeyError: 'a'"), error_group_key("KeyError: 'b'"));
}

}  // namespace
}  // namespace sweep
