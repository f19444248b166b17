#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/value.h"
#include "support/project.h"

namespace sweep::test {

struct NotebookCell {
  std::string source;
  std::string tag;
  std::string type = "code";
};

// The text of a notebook, in which every cell has this stored output.
inline std::string notebook_of(const std::vector<NotebookCell>& cells, const std::string& output = "") {
  std::vector<Value> written;
  for (const auto& [source, tag, type] : cells) {
    const Value stream = Fields{{"output_type", "stream"}, {"name", "stdout"}, {"text", output}};
    written.emplace_back(Fields{{"cell_type", type},
                                {"execution_count", static_cast<std::int64_t>(output.size())},
                                {"metadata", Fields{{"tags", std::vector<std::string>{tag}}}},
                                {"outputs", std::vector<Value>{stream}},
                                {"source", std::vector<std::string>{source}}});
  }
  return "{\n\"cells\": " + Value(written).json() +
         ",\n\"metadata\": {\"kernelspec\": {\"language\": \"python\"}},\n\"nbformat\": 4, "
         "\"nbformat_minor\": 4\n}\n";
}

class NotebookProject : public Project {
 protected:
  // Writes n.ipynb, and s.yaml, which gives `x` the values 1 and 2 and ranks by `loss`.
  void write_notebook(const std::vector<NotebookCell>& cells, const std::string& settings = "") {
    folder_.write("n.ipynb", notebook_of(cells));
    folder_.write("s.yaml", "program: n.ipynb\nmetric: loss\nparameters:\n  x: [1, 2]\n" + settings);
  }

  // Runs s.yaml, which must give no warning, and returns the objectives.
  std::string run_cleanly(const std::string& options = "") {
    const Result result = sh("sweep run s.yaml " + options);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, HasNoWarning());
    return objectives();
  }

  std::string objectives() { return sql("SELECT group_concat(objective, ' ') FROM trials"); }
};

}  // namespace sweep::test
