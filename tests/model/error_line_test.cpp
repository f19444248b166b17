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

TEST(ErrorLine, TakesItsCauseFromALaterLine) {
  EXPECT_EQ(find_error_line(
                kFrames + "RuntimeError: Error(s) in loading state_dict for Linear:\n\tMissing key(s): a\n"),
            "RuntimeError: Error(s) in loading state_dict for Linear: Missing key(s): a");
  EXPECT_EQ(
      find_error_line(kFrames + "tf.InvalidArgumentError: Graph execution error:\n\nDetected at node a:\n"
                                "  File \"t.py\", line 1, in f\nIncompatible shapes\n\t [[{{node a}}]]\n"),
      "tf.InvalidArgumentError: Graph execution error: Incompatible shapes");
  EXPECT_EQ(
      find_error_line("  + Exception Group Traceback (most recent call last):\n  |   File \"t.py\", line 1\n"
                      "  | ExceptionGroup: two\n  +-+--- 1 ---\n    | OSError: disk\n    +----\n"),
      "OSError: disk");
}

TEST(ErrorLine, IsNotSomethingThatTheProgramSurvived) {
  const std::string caught = kFrames + "KeyError: 'optional'\n";
  const std::string in_thread = "Exception in thread Thread-1:\n" + caught;
  EXPECT_EQ(find_error_line(caught + "t.py: error: no --x\n"), "t.py: error: no --x");
  EXPECT_EQ(find_error_line(caught, "", false), "");
  EXPECT_EQ(find_error_line(in_thread), "KeyError: 'optional'");
  EXPECT_EQ(find_error_line(kFrames + "ValueError: a\n" + in_thread +
                            "During handling of the above exception:\n" + caught),
            "ValueError: a");
  for (const std::string last :
       {"width must be even", "NaN loss at epoch 3", "cannot open /data/split/seed1.csv",
        "CRITICAL:root:loss is NaN at step 5", "E0102 10:00:00.1 12 t.py:3] bad shard"})
    EXPECT_EQ(find_error_line("could not find apex\n" + last + "\n", "epoch 1 loss 0.3 failed 0\n"), last);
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
