#include "cluster/cluster.h"
#include "support/notebooks.h"

namespace sweep::test {
namespace {

class ParametersOnSlurm : public Cluster {};

TEST_F(ParametersOnSlurm, ArriveFromFrozenCodeAndCanBeChecked) {
  folder_.write("s.yaml", kOnSlurm + R"(program: t.py
inject: globals
config_file: c.json
snapshot: true
metric: loss
parameters: {settings.x: [1, 2], m: {compute: '"settings.x" * 10'}, settings.number: '${trial}'})");
  folder_.write("c.json", R"({"m": 0, "kept": 100})");
  folder_.write("settings.py", "x = 0\nnumber = 0");
  folder_.write("t.py", R"(import json, settings
print('loss:', settings.x + sum(json.load(open('c.json')).values()) + 1000 * settings.number)
)");
  EXPECT_THAT(output_of("sweep check s.yaml --set jobs=2"), HasSubstr("x = 2, at settings.py:1"));
  EXPECT_EQ(output_of("ls -a | grep -c cleansweep; true"), "0");
  output_of("sweep run s.yaml --set run_cap=1 && rm t.py settings.py c.json && sweep resume --set run_cap=2");
  EXPECT_EQ(sql("SELECT objective FROM trials"), "111.0\n1122.0");
  EXPECT_THAT(sql("SELECT DISTINCT code_hashes FROM attempts"), HasSubstr("settings.py"));
}

TEST_F(ParametersOnSlurm, ReachAFunction) {
  folder_.write("main.py", R"(import cleansweep, numpy
data = numpy.ones(100_000)
result = cleansweep.run(lambda x: x * data.sum(), {"x": [2]}, metric="y", executor="slurm", slurm={"poll": "1s"})
print(result.best.objective))");
  // Debian's modules are for the system's Python.
  EXPECT_EQ(output_of("PYTHONPATH=" SOURCE_FOLDER "/python /usr/bin/python3 -B main.py"), "200000.0");
  EXPECT_NE(job_of(0), "");
}

TEST_F(ParametersOnSlurm, ReachANotebook) {
  folder_.write("s.yaml", kOnSlurm + "program: n.ipynb\nsnapshot: true\nmetric: loss\nparameters: {x: 2}");
  folder_.write("n.ipynb", notebook_of({{"x = 0", "parameters"}, {"print('loss:', x)"}}));
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT objective FROM trials"), "2.0");
}

}  // namespace
}  // namespace sweep::test
