#include <fmt/format.h>

#include "frameworks/offline.h"
#include "orchestrator/base/text.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

// Ordinary scripts, each of which takes its settings in another way, and records the values that arrived.
class Styles : public Offline {
 protected:
  Styles() : Offline("styles") {}

  std::string succeed(const std::string& line) {
    const Result result = sh(offline(line));
    EXPECT_EQ(result.status, 0) << line << "\n" << result.out << result.err;
    return result.out + result.err;
  }
  std::string arrived(const std::string& sweep, int trial) {
    return folder_.read(fmt::format("sweeps.db.d/{}/{}/arrived.json", sweep, trial));
  }
};

struct Style {
  std::string name;
  std::string metric;
  std::string preload = "json";
  std::string first_rate = "3e-05";
};

void PrintTo(const Style& style,
             std::ostream* out) {  // NOLINT(readability-identifier-naming): GoogleTest's name
  *out << style.name;
}

class EachStyle : public Styles, public ::testing::WithParamInterface<Style> {};

TEST_P(EachStyle, GoesThroughInitCheckAndRunUnedited) {
  const auto& [name, metric, preload, first_rate] = GetParam();
  const std::string before = output_of("cat *.py settings.yaml conf/*.yaml");
  succeed("sweep init with_" + name + ".py");
  EXPECT_THAT(folder_.read("sweep.yaml"), HasSubstr("\nmetric: {name: " + metric));
  // Slow imports are preloaded in the check too. The other scripts are thus tried both cold and warm.
  const std::string warm = " --set preload=" + preload;
  EXPECT_THAT(succeed("sweep check sweep.yaml" + (preload == "json" ? "" : warm)),
              HasSubstr("different figures"));
  succeed("sweep run sweep.yaml --set run_cap=2" + warm);
  EXPECT_EQ(sql("SELECT count(DISTINCT objective), min(warm) FROM trials JOIN attempts USING (trial)"),
            "2|1");
  EXPECT_EQ(arrived("sweep", 0), fmt::format(R"({{"lr": {}, "dropout": 0.1}})", first_rate));
  EXPECT_NE(arrived("sweep", 1), arrived("sweep", 0));
  EXPECT_EQ(output_of("cat *.py settings.yaml conf/*.yaml"), before);
}

INSTANTIATE_TEST_SUITE_P(
    Tutorials, EachStyle,
    ::testing::Values(Style{"argparse", "val_acc, goal: maximize"}, Style{"click", "val_acc"},
                      Style{"typer", "val_loss, goal: minimize"}, Style{"fire", "val_loss"},
                      Style{"absl", "test_accuracy"}, Style{"tyro", "val_loss"},
                      Style{"wandb", "val/acc", "wandb"}, Style{"hydra", "val_loss"},
                      Style{"yaml", "val_accuracy"}, Style{"dataclass", "val_loss"},
                      Style{"dictionary", "val_loss"}, Style{"defaults", "val_loss"},
                      Style{"module", "val_loss"},
                      Style{"hf_arguments", "eval_loss", "transformers.trainer", "1.5e-05"},
                      Style{"lightning_cli", "val_loss", "lightning"}),
    [](const auto& each) { return each.param.name; });

TEST_F(Styles, AWandbFileAndItsScriptRunAsTheyAre) {
  succeed("sweep run wandb_sweep.yaml");
  EXPECT_EQ(arrived("wandb_sweep", 0), R"({"lr": 1e-05, "dropout": 0.25})");
  EXPECT_EQ(sql("SELECT trial FROM trials ORDER BY objective DESC"), "1\n0");
  succeed(
      "WANDB_MODE=disabled sweep run wandb_sweep.yaml --sweep off --set capture=off --set metric= --set "
      "run_cap=1");
  EXPECT_EQ(arrived("off", 0), arrived("wandb_sweep", 0));
}

TEST_F(Styles, WandbKeepsWhatTheScriptMadeOfItsFlags) {
  folder_.write("t.py", R"(import argparse, fitting, wandb
parser = argparse.ArgumentParser()
parser.add_argument('--layers', type=lambda text: list(map(int, text.split(','))))
wandb.init(config={'lr': 1, **vars(parser.parse_known_args()[0])})
fitting.record(**wandb.config)
)");
  folder_.write("s.yaml", "program: t.py\nenv: {WANDB_MODE: disabled}\nparameters: {layers: '64,32', lr: 2}");
  succeed("sweep run s.yaml");
  EXPECT_EQ(arrived("s", 0), R"({"lr": 2, "layers": [64, 32]})");
}

TEST_F(Styles, HydraGetsEachValueWithItsTypeAndAFolderForEachTrial) {
  folder_.write("t.py", R"(import hydra, json, omegaconf, os
@hydra.main(version_base=None, config_path='conf', config_name='config')
def main(cfg):
    same = omegaconf.OmegaConf.to_container(cfg)['anything'] == json.loads(os.environ['SWEEP_PARAMS'])['anything']
    folder = hydra.core.hydra_config.HydraConfig.get().runtime.output_dir
    print('@sweep', dict(same=int(same), own=int(folder == os.environ['SWEEP_TRIAL_DIR']), lr=cfg.optimizer.lr))
main()
)");
  folder_.write("s.yaml", R"-(program: t.py
preload: hydra
jobs: 2
parameters:
  optimizer: adam
  model: {parameters: {dropout: 0.5}}
  anything: [null, [64, null, "1"], "1e3", 1e-5, 0x10, "a,b", "a&b", "f(0.4)", "x/epoch=3.pt", {depth: 2}, "it's \\' é\\", "", true]
)-");
  const std::string totals =
      "SELECT group_concat(total, ' ') FROM (SELECT sum(value) AS total FROM metrics WHERE sweep = '{}' "
      "GROUP BY name)";
  succeed("sweep run s.yaml");
  EXPECT_EQ(sql(fmt::format(fmt::runtime(totals), "s")), "0.013 13.0 13.0");
  EXPECT_THAT(sql("SELECT code_hashes FROM attempts LIMIT 1"), HasSubstr("conf/optimizer/adam.yaml"));
  EXPECT_THAT(succeed("sweep run s.yaml --sweep old --set 'command=python t.py ${args_no_hyphens}'"),
              HasSubstr("trials that start together share one"));
  EXPECT_EQ(sql(fmt::format(fmt::runtime(totals), "old")), "0.013 0.0 13.0");
  EXPECT_THAT(sh("sweep run s.yaml --set program=with_hydra.py --set parameters.epoch=1").err,
              AllOf(HasSubstr("no key 'epoch'"), HasSubstr("'epochs'")));
}

class OtherPythons : public Project {};

TEST_F(OtherPythons, InjectFreezeAndReachTheirWorkers) {
  const auto prefixes = environment_variable("CLEANSWEEP_PYTHONS");
  if (!prefixes) GTEST_SKIP() << "Python 3.8 and 3.14 are tried by scripts/test --all";
  const std::string path = variables_["PATH"];
  for (const std::string_view prefix : split(*prefixes, ':')) {
    variables_["PATH"] = fmt::format("{}/bin:{}", prefix, path);
    folder_.write("c.json", R"({"m": 0})");
    folder_.write("settings.py", "dropout = 0.3\nfrozen = 1");
    folder_.write("t.py", R"(import json, multiprocessing, pathlib, settings
config = {'lr': 0.1}
def total(_):
    return config['lr'] + settings.dropout + settings.frozen + json.loads(pathlib.Path('c.json').read_text())['m']
if __name__ == '__main__':
    totals = {total(0)}
    for method in (None, 'spawn', 'forkserver'):
        with multiprocessing.get_context(method).Pool(1) as pool:
            totals.update(pool.map(total, [0]))
    print(f'val_loss: {sum(totals)}')
)");
    EXPECT_THAT(output_of("rm -rf sweep*; sweep init t.py; cat sweep.yaml"),
                AllOf(HasSubstr("config.lr: ["), HasSubstr("settings.dropout: [")));
    folder_.write("s.yaml",
                  "program: t.py\ninject: globals\nconfig_file: c.json\nsnapshot: true\nmetric: val_loss\n"
                  "parameters: {config.lr: 1000, settings.dropout: 100, m: 10}");
    output_of("sweep run s.yaml && sweep run s.yaml --sweep warm --set preload=json");
    EXPECT_EQ(sql("SELECT objective, warm FROM trials JOIN attempts USING (sweep) ORDER BY 2"),
              "1111.0|0\n1111.0|1")
        << prefix;
    EXPECT_EQ(output_of("echo > settings.py; echo > t.py; sweep rerun 0"), "val_loss: 1111") << prefix;
  }
}

}  // namespace
}  // namespace sweep::test
