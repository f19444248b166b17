#include <csignal>

#include "support/project.h"
#include "support/slow_lines.h"

namespace sweep::test {
namespace {

class Watch : public Project {
 protected:
  // It notes each SIGINT, and exits with status 5 once the file `go` exists.
  void write_patient_script() {
    folder_.write("t.py", R"(import os, signal, sys, time
signal.signal(signal.SIGINT, lambda *_: print(file=open("signals", "a"), flush=True))
signal.signal(signal.SIGUSR1, lambda *_: open("go", "w"))
open("ready", "w")
while not os.path.exists("go"): time.sleep(0.01)
sys.exit(5))");
  }
};

TEST_F(Watch, InputOutputArgumentsAndStatusPassThrough) {
  folder_.write(
      "t.sh",
      R"(cat; printf '%s|' "$@"; cat <&3; printf 'bad\0' >&2; env | grep -E 'THREADS|SWEEP_(SEED|TRIAL|PARAMS)'; exit 7)");
  folder_.write("three", "3");
  const Result result = sh(R"sh(printf 'in\377' |
      sweep watch sh t.sh --db other '${trial}' '[a,b]' '' -- "$(printf '\376\n\t')" 3<three)sh");
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.out, "in\xFF--db|other|${trial}|[a,b]||--|\xFE\n\t|3");
  EXPECT_THAT(result.err, StartsWith(std::string("bad\0\nsweep: stored as trial 0 of watch-t.", 41)));
  EXPECT_EQ(sql("SELECT state, exit_code FROM attempts"), "failed|7");
}

TEST_F(Watch, StreamsThatShareAFileKeepTheirOrder) {
  output_of("sweep watch -- sh -c 'for i in $(seq 200); do echo $i; echo $i >&2; done' > both 2>&1");
  EXPECT_EQ(output_of("head -400 both | tr '\\n' ' '"), output_of("seq 200 | sed p | tr '\\n' ' '"));
}

TEST_F(Watch, EndsAsItsCommandDoes) {
  EXPECT_EQ(sh("sweep watch -- no-such-program").status, 127);
  EXPECT_EQ(sh("touch plain; sweep watch -- ./plain").status, 126);
  EXPECT_EQ(
      output_of(
          R"sh(python3 -c 'import subprocess as s; print(s.call(["sweep", "watch", "sh", "-c", "kill -SEGV $$"]))')sh"),
      "-11");
  EXPECT_EQ(output_of("(sweep watch -- yes; echo $? > status) | head -1; cat status"), "y\n141");
  EXPECT_EQ(output_of("nohup sweep watch --sweep hup -- sh -c 'kill -HUP $$ $PPID; echo alive' 2>/dev/null"),
            "alive");
  EXPECT_EQ(sql("SELECT state FROM trials WHERE sweep = 'hup'"), "completed");
  EXPECT_THAT(sh("sweep watch").err, HasSubstr("name the command"));
  EXPECT_THAT(sh("sweep watch --set jobs=2 -- true").err, HasSubstr("cannot set 'jobs'"));
}

TEST_F(Watch, ASignalArrivesOnceWhetherItIsSentToUsOrToTheGroup) {
  write_patient_script();
  for (const int sign : {1, -1}) {
    output_of("rm -f ready go signals");
    Job& job = start("sweep watch -- python3 t.py");
    ASSERT_TRUE(wait_for_file("ready"));
    ::kill(sign * job.pid(), SIGINT);
    ASSERT_TRUE(wait_for_file("signals"));
    job.signal(SIGUSR1);  // it is relayed after any second SIGINT
    EXPECT_EQ(job.wait().status, 5);
    EXPECT_EQ(folder_.lines("signals").size(), 1);
  }
  EXPECT_EQ(sql("SELECT DISTINCT state FROM trials"), "interrupted");
  EXPECT_THAT(survivors(), ::testing::IsEmpty());
}

TEST_F(Watch, AReaderThatStallsLosesNothingAndHoldsUpNoSignal) {
  EXPECT_EQ(
      output_of(
          "sweep watch -- sh -c 'seq 20000; touch done' | (until [ -e done ]; do sleep 0.1; done; cksum)"),
      output_of("seq 20000 | cksum"));
  output_of("mkfifo unread");
  Job& job = start("sweep watch -- sh -c 'seq 20000; touch ready; exec yes' 1<>unread");
  ASSERT_TRUE(wait_for_file("ready"));
  job.signal(SIGTERM);
  EXPECT_EQ(job.wait().status, 128 + SIGTERM);
}

TEST_F(Watch, ALaterRunIsComparedWithTheEarlierOnes) {
  folder_.write("train.py", R"(import os, time
def fetch():
    if os.path.exists("slow"): time.sleep(0.3)
for epoch in range(1, 6):
    time.sleep(0.05)
    fetch()
    print("epoch", epoch, "loss", 1 / epoch))");
  output_of("sweep watch -- python3 train.py");
  folder_.write("slow", "");
  const Result later = sh("sweep watch -- python3 train.py 2>&1");
  EXPECT_THAT(later.out, ::testing::ContainsRegex(
                             "sweep: Trial 1 is .* slower than earlier trials.*epoch 5 loss.*"
                             "stored as trial 1 of watch-train. 5 epochs.* in trial 0.*Where: `fetch`"));
  EXPECT_EQ(slow_line_in(json_of("sweep doctor")), "fetch train.py:3");
  EXPECT_THAT(sh("sweep profile 1").err, HasSubstr("of trial 1 against epochs 2-5 of trial 0"));
  EXPECT_THAT(output_of("sweep compare 0 watch-train:1 --format csv"),
              ::testing::AllOf(StartsWith("kind,name,0,watch-train:1\nparameter,run,0,1\n"),
                               HasSubstr("metric,loss,0.2,0.2")));
  EXPECT_EQ(output_of("sweep logs 1 | tail -1"), "epoch 5 loss 0.2");
  EXPECT_EQ(field(json_of("sweep status").fields(), "warnings").items().size(), 0);
  output_of("sweep show 1 && sweep report && sweep reread && rm slow && sweep rerun 1");
  EXPECT_THAT(output_of("sweep doctor --confirm 1"), HasSubstr("did not come back"));
  EXPECT_THAT(sh("echo >> train.py; sweep profile 1 --ops").err, HasSubstr("trial 0's, whose code is gone"));
}

TEST_F(Watch, EachCommandAndFolderHasItsOwnSweepWhichCannotBeResumed) {
  output_of(
      "mkdir a && sweep watch true && sweep watch true 2 && sweep watch true && cd a && sweep watch --db "
      "../sweeps.db true");
  EXPECT_EQ(sql("SELECT sweep, count(*) FROM trials GROUP BY 1"),
            "watch-true|2\nwatch-true-2|1\nwatch-true-3|1");
  write_sweep("parameters: {x: 1}", "true");
  for (const char* command : {"resume", "add run=9", "replicate", "run s.yaml --sweep watch-true"})
    EXPECT_THAT(sh(std::string("sweep ") + command).err, HasSubstr("again: sweep watch -- true")) << command;
  output_of("sweep run s.yaml");
  EXPECT_THAT(sh("sweep watch --sweep s -- touch ran").err, HasSubstr("choose another name"));
  EXPECT_FALSE(folder_.has("ran"));
}

TEST_F(Watch, TheSameCommandRunsSeveralTimesAtOnce) {
  output_of(
      "for i in 1 2 3; do sweep watch -- sh -c 'echo >> n; until [ $(wc -l < n) = 3 ]; do sleep 0.02; done' "
      "& done; wait");
  EXPECT_EQ(sql("SELECT count(DISTINCT sweep), sum(state = 'completed') FROM trials"), "3|3");
}

TEST_F(Watch, ADatabaseThatIsRemovedDoesNotStopTheCommand) {
  const Result result = sh("sweep watch -- sh -c 'echo loss: 1; rm -r sweeps.db*; echo loss: 2; exit 4'");
  EXPECT_EQ(result.status, 4);
  EXPECT_EQ(result.out, "loss: 1\nloss: 2\n");
}

TEST_F(Watch, CompareShowsOnlyTheParametersThatDifferAndNamesABadTrial) {
  write_sweep("metric: loss\nparameters: {x: [3, 4], same: 1}", "report 1 $x");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep compare 1 0 --format csv | grep -v seconds"),
            "kind,name,1,0\nparameter,x,4,3\ntrial,state,completed,completed\ntrial,objective,4.0,3.0\ntrial,"
            "epochs,1,1\n"
            "metric,loss,4.0,3.0");
  for (const char* trials : {"0", "0 0", "0 9", "0 x", "0 other:0"})
    EXPECT_EQ(sh(std::string("sweep compare ") + trials).status, 2) << trials;
}

}  // namespace
}  // namespace sweep::test
