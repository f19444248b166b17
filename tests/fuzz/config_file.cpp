#include <algorithm>

#include "orchestrator/config/documents/formats.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace sweep;
  const Diagnostics diagnostics("config");
  for (const auto parse : {parse_yaml_document, parse_json_document, parse_toml_document}) {
    std::unique_ptr<ConfigDocument> document;
    try {
      document = parse({data, size}, diagnostics);
    } catch (const UsageError&) {
      continue;
    }
    if (document->names().empty()) continue;
    const Field setting{document->names().back(), 1e-5};
    if (!document->problem_with(setting).empty()) continue;
    const std::string copy = document->text_with({setting});
    // The copy must parse. yaml-cpp accepts much that is not YAML, and its copy of that need not be either.
    if (parse != parse_yaml_document &&
        std::ranges::count(parse(copy, diagnostics)->names(), setting.name) == 0)
      std::abort();
  }
  return 0;
}
