#include <gmock/gmock.h>
#include <unistd.h>

#include "orchestrator/platform/process_memory.h"
#include "orchestrator/platform/sensors/cpus.h"
#include "orchestrator/platform/sensors/gpus.h"
#include "support/files.h"

namespace sweep::test {
namespace {

using ::testing::ElementsAre;

TEST(CpuQuota, IsTheSmallestAmongAncestorsInV2) {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/a/b/c\n");
  root.write("sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/a/b/cpu.max", "400000 100000\n");
  root.write("sys/fs/cgroup/a/cpu.max", "150000 100000\n");
  EXPECT_EQ(cpu_quota(root.path()), 1.5);
  EXPECT_EQ(usable_cpus(root.path()), 1);
}

TEST(CpuQuota, IsFoundAtTheMountRootInAV1Container) {
  const TempFolder root;
  root.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1234\n0::/\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_quota(root.path()), 0.5);
  EXPECT_EQ(usable_cpus(root.path()), 1);
}

TEST(Memory, ReadsTheKernelsFiles) {
  const TempFolder root;
  root.write("proc/7/smaps_rollup",
             "00400000-7ffd ---p 0 [rollup]\nRss:  900 kB\nPss:  385 kB\nPss_Anon:  100 kB\n");
  root.write("proc/vmstat", "pgfault 9\noom_kill 3\n");
  EXPECT_EQ(proportional_bytes(7, root.path()), 385 * 1024);
  std::string mappings;
  for (int i = 0; i < 20'000; ++i)
    mappings += "0040-0041 r-xp 0 08:02 17 /lib/a Pss: 9\nRss: 8 kB\nPss: 2 kB\nSwapPss: 1 kB\n";
  root.write("proc/9/smaps", mappings);
  EXPECT_EQ(proportional_bytes(9, root.path()), 40'000 * 1024);
  EXPECT_EQ(proportional_bytes(8, root.path()), std::nullopt);
  EXPECT_EQ(out_of_memory_kills(root.path()), 3);
  EXPECT_GT(proportional_bytes(::getpid()), 0);
}

TEST(Gpus, AreThoseThatCudaWouldSee) {
  const auto visible = [](const std::string& list) { return visible_gpus({{"CUDA_VISIBLE_DEVICES", list}}); };
  EXPECT_THAT(visible("6, 7"), ElementsAre("6", "7"));
  EXPECT_THAT(visible("GPU-8932f937,MIG-1f2e"), ElementsAre("GPU-8932f937", "MIG-1f2e"));
  EXPECT_THAT(visible("0,2,-1,1"), ElementsAre("0", "2"));
  EXPECT_THAT(visible(""), ElementsAre());
}

}  // namespace
}  // namespace sweep::test
