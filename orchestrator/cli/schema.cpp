#include <fmt/format.h>

#include "orchestrator/cli/command.h"

namespace sweep {
namespace {

constexpr std::string_view kSchema =
#include "sweep_schema.inc"
    ;

class SchemaCommand : public Command {
 public:
  Syntax syntax() override {
    return {"schema",
            "Print the JSON Schema of sweep files, for an editor's completion",
            {},
            "  sweep schema > sweep.schema.json\n\n"
            "Then begin a sweep file with:\n"
            "  # yaml-language-server: $schema=sweep.schema.json"};
  }

  int run(const CommonOptions&) override {
    fmt::print("{}", kSchema);
    return kDone;
  }
};

}  // namespace

std::unique_ptr<Command> make_schema_command() {
  return std::make_unique<SchemaCommand>();
}

}  // namespace sweep
