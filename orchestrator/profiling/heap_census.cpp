#include "orchestrator/profiling/heap_census.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/profiling/autograd.h"

namespace sweep {
namespace {

using cpython::Kind;
using Growth = Accumulation::Kind;

constexpr std::int64_t kMaxModuleEntries = 2000;
constexpr std::int64_t kNumberBytes = 32;
constexpr std::int64_t kNodeBytes = 1 << 10;  // of an autograd graph
// What an item of unknown size counts as. It is large, because arrays and tensors are the usual ones.
constexpr std::int64_t kObjectBytes = 16 << 10;

std::string key_text(cpython::Objects& objects, Address key) {
  constexpr std::size_t kMaxBytes = 30;
  return printable(objects.text(key).substr(0, kMaxBytes));
}

bool holds_history(cpython::Objects& objects, Address object) {
  return objects.type_name(object) == "Tensor" && autograd_depth(objects.memory(), object).has_value();
}

// The object itself, or what it holds if it is a small record, such as (loss, step) or {"loss": loss}.
std::vector<Address> parts_of(cpython::Objects& objects, Address object) {
  constexpr std::int64_t kMaxParts = 8;
  std::vector<Address> parts;
  if (objects.kind_of(object) == Kind::kTuple && objects.length(object) <= kMaxParts) {
    for (std::int64_t i = 0; i < objects.length(object); ++i) parts.push_back(objects.item(object, i));
  }
  for (const cpython::Entry& entry : objects.entries(object, kMaxParts)) parts.push_back(entry.value);
  return parts.empty() ? std::vector{object} : parts;
}

std::int64_t estimate_bytes(cpython::Objects& objects, Address object) {
  const Kind kind = objects.kind_of(object);
  if (kind == Kind::kText || kind == Kind::kBytes)
    return kNumberBytes + std::clamp<std::int64_t>(objects.length(object), 0, INT32_MAX);
  return kind == Kind::kNumber || objects.type_name(object).find("float") != std::string::npos ? kNumberBytes
                                                                                               : kObjectBytes;
}

}  // namespace

void HeapCensus::note(const ThreadStack& thread, SourceFiles& files) {
  constexpr std::size_t kMaxModules = 30;
  uses_tensorflow_ |= thread.uses_tensorflow;
  for (const cpython::Call& call : thread.users_calls) {
    if (globals_.size() < kMaxModules && !globals_.contains(call.globals))
      globals_[call.globals] = files.describe(call.code->file).name;
  }
}

void HeapCensus::record(const std::string& key, Series now) {
  constexpr std::size_t kMaxSeries = 5000;
  const std::int64_t count = now.growth.latest;
  constexpr std::int64_t kMaxCount = INT32_MAX;
  if (count < 0 || count >= kMaxCount || (series_.size() == kMaxSeries && !series_.contains(key))) return;
  now.growth.first = count;
  Series& series = series_.try_emplace(key, now).first->second;
  ++series.counts;
  if (count < series.growth.latest / 2) ++series.low_counts;
  if (count <= series.growth.latest) return;
  ++series.rises;
  series.growth = {now.growth.kind, now.growth.what, series.growth.first, count};
  series.item_bytes = now.item_bytes;
  series.address = now.address;
}

// Each instance holds a reference to its class, so the class's count of references rises with theirs.
void HeapCensus::count_tensorflow(cpython::Interpreter& python) {
  cpython::Objects& objects = python.objects();
  if (!std::exchange(has_searched_modules_, true)) {
    const std::vector<cpython::Entry> modules = python.modules();
    const auto find_class = [&](std::string_view module, std::string_view name) {
      return objects.find(objects.attributes(objects.find(modules, module), kMaxModuleEntries), name);
    };
    operation_class_ = find_class("tensorflow.python.framework.ops", "Operation");
    function_class_ =
        find_class("tensorflow.python.eager.polymorphic_function.concrete_function", "ConcreteFunction");
    if (function_class_ == 0)
      function_class_ = find_class("tensorflow.python.eager.function", "ConcreteFunction");
  }
  const auto count_instances = [&](Address type, Growth kind, const std::string& what) {
    if (type != 0) record(what, {{kind, what, 0, objects.references_to(type)}, 0, kObjectBytes, type});
  };
  count_instances(operation_class_, Growth::kOperations, "operations in TensorFlow graphs");
  count_instances(function_class_, Growth::kRetracings, "retracings of TensorFlow functions");
}

void HeapCensus::count_container(cpython::Objects& objects, const Variable& variable, const std::string& type,
                                 std::int64_t size, Address last_item) {
  bool has_history = false;
  std::int64_t item_bytes = last_item == 0 ? kObjectBytes : 0;
  for (const Address part : last_item == 0 ? std::vector<Address>() : parts_of(objects, last_item)) {
    has_history = has_history || holds_history(objects, part);
    item_bytes += estimate_bytes(objects, part);
  }
  const std::string place = fmt::format("the {} `{}` ({})", type, variable.name, variable.file);
  const std::string what = (has_history ? "tensors that hold their history, in " : "items in ") + place;
  record(place,
         {{has_history ? Growth::kHistory : Growth::kItems, what, 0, size}, 0, item_bytes, variable.object});
}

void HeapCensus::count_variable(cpython::Objects& objects, const Variable& variable) {
  const Address object = variable.object;
  const Kind kind = objects.kind_of(object);
  const std::int64_t size = objects.length(object);
  if (kind == Kind::kList)
    return count_container(objects, variable, "list", size, objects.item(object, size - 1));
  if (kind == Kind::kDictionary) {
    const std::vector<cpython::Entry> last = objects.entries(object, 1);
    return count_container(objects, variable, "dictionary", size, last.empty() ? 0 : last.back().value);
  }
  const std::string type = objects.type_name(object);
  if (type == "collections.deque") count_container(objects, variable, "deque", size, 0);
  if (type == "set")
    count_container(objects, variable, "set",
                    objects.memory().read<std::int64_t>(object + cpython::kSetLength), 0);
  const auto depth = type == "Tensor" ? autograd_depth(objects.memory(), object) : std::nullopt;
  if (!depth) return;
  const std::string what =
      fmt::format("operations in the history that the tensor `{}` ({}) holds", variable.name, variable.file);
  record(what, {{Growth::kHistory, what, 0, *depth}, 0, kNodeBytes, object});
}

void HeapCensus::count(cpython::Interpreter& python, const ThreadStack& thread, SourceFiles& files) {
  constexpr std::size_t kMaxObjects = 600;
  constexpr int kMaxDepth = 2;
  constexpr std::int64_t kMaxMembers = 40;
  constexpr std::int64_t kMaxSearchedItems = 8;
  cpython::Objects& objects = python.objects();
  if (uses_tensorflow_) count_tensorflow(python);

  // Breadth first, so that each object gets its shortest name.
  std::deque<Variable> queue;
  std::set<Address> seen;
  const auto add = [&](Address object, const std::function<Variable()>& describe) {
    if (seen.size() == kMaxObjects || seen.contains(object)) return;
    const Kind kind = objects.kind_of(object);
    const std::string type = kind == Kind::kOther ? objects.type_name(object) : "";
    const bool is_instance = !type.empty() && type != "module" && type != "function" && type != "float";
    if (!is_instance && kind != Kind::kList && kind != Kind::kDictionary) return;
    Variable variable = describe();
    if (variable.name.starts_with("__")) return;
    seen.insert(variable.object = object);
    count_variable(objects, variable);  // at once, since a loop soon replaces its tensors
    queue.push_back(std::move(variable));
  };
  const auto add_roots = [&](const std::vector<cpython::Entry>& entries, const std::string& file) {
    for (const cpython::Entry& entry : entries)
      add(entry.value, [&] { return Variable{key_text(objects, entry.key), file}; });
  };
  for (const cpython::Call& call : thread.users_calls) {
    python.refresh();
    add_roots(python.locals_of(call), files.describe(call.code->file).name);
  }
  for (const auto& [globals, file] : globals_) add_roots(objects.entries(globals, kMaxModuleEntries), file);

  for (; !queue.empty(); queue.pop_front()) {
    const Variable& variable = queue.front();  // adding to a deque leaves it in place
    if (variable.depth == kMaxDepth) continue;
    const auto member = [&](const std::string& suffix) {
      return Variable{variable.name + suffix, variable.file, 0, variable.depth + 1};
    };
    const Kind kind = objects.kind_of(variable.object);
    const std::int64_t size = objects.length(variable.object);
    if (kind == Kind::kOther) {
      for (const cpython::Entry& entry : objects.attributes(variable.object, kMaxMembers))
        add(entry.value, [&] { return member("." + key_text(objects, entry.key)); });
    } else if (kind == Kind::kDictionary && size <= kMaxMembers) {
      for (const cpython::Entry& entry : objects.entries(variable.object, kMaxMembers)) {
        if (objects.kind_of(entry.key) == Kind::kText)
          add(entry.value, [&] { return member("['" + key_text(objects, entry.key) + "']"); });
      }
    } else if (kind == Kind::kList && size <= kMaxSearchedItems) {
      for (std::int64_t i = 0; i < size; ++i)
        add(objects.item(variable.object, i), [&] { return member(fmt::format("[{}]", i)); });
    }
  }
}

std::vector<Accumulation> HeapCensus::accumulations() const {
  constexpr std::size_t kMaxReported = 3;
  constexpr std::int64_t kMinBytes = 64 << 10;
  const auto bytes_of = [](const Series* each) {
    return (each->growth.latest - each->growth.first) * each->item_bytes;
  };
  std::vector<const Series*> growing;
  for (const auto& [key, series] : series_) {
    // One low count may be a misreading.
    const bool is_emptied_at_times = series.low_counts > std::max(1, series.counts / 20);
    if (series.rises >= 2 && !is_emptied_at_times && bytes_of(&series) >= kMinBytes)
      growing.push_back(&series);
  }
  std::ranges::sort(growing, {},
                    [&](const Series* each) { return std::pair(each->growth.kind, -bytes_of(each)); });
  std::vector<Accumulation> found;
  std::set<Address> seen;
  for (const Series* each : growing) {
    if (found.size() < kMaxReported && seen.insert(each->address).second) found.push_back(each->growth);
  }
  return found;
}

}  // namespace sweep
