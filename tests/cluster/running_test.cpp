#include "cluster/cluster.h"
#include "conformance/executor_conformance.h"

namespace sweep::test {

INSTANTIATE_TEST_SUITE_P(OnSlurm, ExecutorConformance,
                         ::testing::Values(ExecutorUnderTest{"jobs", kOnSlurm},
                                           ExecutorUnderTest{"steps", kOnSlurm,
                                                             "salloc -Q -N2 -n4 --mem=1000"}));

namespace {

TEST_F(Cluster, BothNodesAreUsedInBothModes) {
  write_sweep(
      kOnSlurm + "jobs: 4\nparameters: {x: [1, 2, 3, 4]}",
      R"(touch $SWEEP_NAME$x; for i in 1 2 3 4; do await $SWEEP_NAME$i; done; report 1 "$SWEEP_THREADS")");
  output_of("sweep run s.yaml --sweep jobs");
  EXPECT_EQ(submitted_job_count(), "4");
  output_of("sbatch --wait -N2 -c2 --mem=1000 --wrap 'sweep run s.yaml --sweep steps -j 9'");
  EXPECT_EQ(submitted_job_count(), "5");
  EXPECT_THAT(folder_.read("slurm-5.out"), HasSubstr("only 4 of the 9 jobs fit"));
  EXPECT_EQ(sql("SELECT sweep, host, count(*), min(slurm_job LIKE '5._') FROM attempts WHERE state = "
                "'completed' GROUP BY 1, 2"),
            "jobs|n1|2|0\njobs|n2|2|0\nsteps|n1|2|1\nsteps|n2|2|1");
  EXPECT_EQ(sql("SELECT DISTINCT value FROM metrics"), "1.0");
  EXPECT_EQ(output_of("ls sweeps.db.d/jobs/slurm"), "job.sh\nstop");
}

TEST_F(Cluster, ConstraintsAddedPointsAndReplicatesWorkThere) {
  write_sweep(kOnSlurm + "jobs: 4\nmetric: loss\nconstraints: loss > 150\nparameters: {x: [1, 3]}",
              "report 1 $((100 * x + SWEEP_REPEAT))");
  output_of("sweep run s.yaml; sweep add x=2; sweep resume");
  EXPECT_THAT(output_of("sweep replicate --seeds 2 --format json"),
              StartsWith(R"({"verdict": "clear", "winner": 2,)"));
  EXPECT_EQ(submitted_job_count(), "7");
}

TEST_F(Cluster, TheSameSeedGivesTheSameMetricsAsALocalRun) {
  folder_.write("s.yaml", R"(program: sweep-worker
method: random
run_cap: 4
seed: 7
jobs: 2
threads: 1
metric: val_loss
parameters: {units: [8, 16], dropout: {min: 0.0, max: 0.5}, data: spirals, train_size: 200, epochs: 3})");
  output_of("sweep run s.yaml --sweep here");
  output_of("sweep run s.yaml --sweep there --set executor=slurm");
  const std::string metrics =
      "SELECT params, epoch, name, quote(value) FROM metrics JOIN trials USING (sweep, trial) WHERE sweep = ";
  EXPECT_EQ(sql(metrics + "'there' ORDER BY 1, 2, 3"), sql(metrics + "'here' ORDER BY 1, 2, 3"));
  EXPECT_EQ(sql("SELECT count(*) FROM metrics WHERE sweep = 'there' AND name = 'val_loss'"), "12");
}

TEST_F(Cluster, LimitsBecomeOptionsAndSpecialCharactersInPathsAreSafe) {
  write_sweep(
      "executor: slurm\nslurm: {partition: urgent, account: lab, options: --comment='a b'}\n"
      "threads: 2\nmemory: 0.5GiB\ntimeout: 1h\nparameters: {x: 1}",
      "report 1 $OMP_NUM_THREADS");
  output_of("sweep run s.yaml --db 'a %j $b/s.db' && sweep run s.yaml --db 'c\\d%j/s.db'");
  EXPECT_EQ(output_of("squeue -h -t all -o '%P %a %c %m %l %k' | uniq"), "urgent lab 2 512M 1:03:00 a b");
  EXPECT_EQ(output_of("sqlite3 a*/s.db 'SELECT value FROM metrics'"), "2.0");
}

TEST_F(Cluster, TheSitesCpusAndTheUsersOptionsWin) {
  write_sweep(kOnSlurm + "gpus: 1\nparameters: {x: 1}", "report 1 $OMP_NUM_THREADS");
  output_of("sweep run s.yaml --sweep site --set slurm.partition=gpu");
  output_of(
      "sweep run s.yaml --sweep user --set threads=1 --set memory=1GiB "
      "--set 'slurm.options=[--cpus-per-gpu=2, --mem-per-cpu=300]'");
  EXPECT_EQ(output_of("squeue -h -t all -S i -o '%C %m'"), "2 100M\n2 300M");
  EXPECT_EQ(sql("SELECT value FROM metrics ORDER BY sweep"), "2.0\n1.0");
}

TEST_F(Cluster, StepsShareTheGpusOfAnAllocation) {
  write_sweep(
      kOnSlurm + "jobs: 4\nparameters: {x: [1, 2]}",
      "touch $SWEEP_NAME$x; await ${SWEEP_NAME}1; await ${SWEEP_NAME}2; report 1 $CUDA_VISIBLE_DEVICES");
  const std::string run = "salloc -Q -n2 -w n1 --gres=gpu:2 sweep run s.yaml --sweep ";
  EXPECT_THAT(sh(run + "unnamed").err,
              ::testing::AllOf(HasSubstr("each trial gets one"), HasSubstr("2 at a time")));
  EXPECT_THAT(sh(run + "one --set gpus=1").err, HasSubstr("only 2 of the 4 jobs fit this allocation's GPUs"));
  EXPECT_EQ(sql("SELECT count(DISTINCT value), count(*) FROM metrics GROUP BY sweep"), "2|2\n2|2");
}

TEST_F(Cluster, RejectionsQuoteSlurmAndLeaveNothingQueued) {
  write_sweep(kOnSlurm + "jobs: 3\nparameters: {x: [1, 2, 3, 4]}", "report 1 1");
  output_of("mkdir $LOGIN_ONLY/project && cp trial.sh $LOGIN_ONLY/project");
  for (const auto& [line, words] : std::map<std::string, std::string>{
           {"PATH=$(dirname $(command -v sweep)) sweep run s.yaml", "needs sbatch"},
           {"sweep run s.yaml --set slurm.partition=nope", "invalid partition specified: nope"},
           {"sweep run s.yaml --set memory=1TiB", "Memory specification can not be satisfied"},
           {"sweep run s.yaml --set gpus=9", "node configuration is not available"},
           {"salloc -Q -n1 sweep run s.yaml --set gpus=1", "has 1 GPU for a trial"},
           {"sweep run s.yaml --set threads=9", "PartitionConfig"},
           {"sweep run s.yaml --set slurm.time=9-0", "PartitionTimeLimit"},
           {"sweep run s.yaml --set slurm.mode=steps", "needs an allocation"},
           {"salloc -Q -n1 sweep run s.yaml --set threads=2", "no node of this allocation has 2 CPUs"},
           {"salloc -Q -n1 --mem=100 sweep run s.yaml --set memory=500MiB", "ask for more with --mem"},
           {"sweep run s.yaml --set timeout=48h", "We asked for: --time=2883"},
           {"salloc -Q -n1 env SLURM_JOB_CPUS_PER_NODE=2 sweep run s.yaml --set threads=2",
            "in a new allocation"},
           {"srun sweep run s.yaml", "runs under srun"},
           {"sweep run s.yaml --db $LOGIN_ONLY/s.db", "shared file system"},
           {"sweep run s.yaml --set workdir=$LOGIN_ONLY/project", "there is no folder"},
           {"salloc -Q -n1 sweep run s.yaml --db $LOGIN_ONLY/t.db", "nothing to run has shown up"}}) {
    const Result result = sh(line);
    EXPECT_EQ(result.status, 3) << line;
    EXPECT_THAT(result.err, HasSubstr(words));
    EXPECT_THAT(queue(), Not(HasSubstr("PENDING"))) << line;
  }
  EXPECT_FALSE(folder_.has("started"));
  output_of("sweep run s.yaml");
}

}  // namespace
}  // namespace sweep::test
