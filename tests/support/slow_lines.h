#pragma once

#include <algorithm>

#include "orchestrator/model/value.h"

namespace sweep::test {

// The fields of the worst finding in the JSON of `sweep doctor`. A busy machine may add milder ones.
inline Fields worst_finding(const Value& diagnosis) {
  const std::vector<Value>& findings = field(diagnosis.fields(), "findings").items();
  const auto worst = std::ranges::max_element(
      findings, {}, [](const Value& each) { return field(each.fields(), "ratio").real(); });
  return worst == findings.end() ? Fields() : worst->fields();
}

// The first line that the worst finding names, as "FUNCTION FILE:LINE". If there is none, the whole
// diagnosis.
inline std::string slow_line_in(const Value& diagnosis) {
  const Fields finding = worst_finding(diagnosis);
  const std::vector<Value>& where = field(finding, "where").items();
  if (where.empty()) return diagnosis.json();
  const Fields& line = where.front().fields();
  return field(line, "function").argument() + " " + field(line, "file").argument() + ":" +
         field(line, "line").argument();
}

}  // namespace sweep::test
