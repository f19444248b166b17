#include "orchestrator/exec/local/guardian_protocol.h"

#include <fmt/format.h>

#include "orchestrator/base/text.h"

namespace sweep::guardian {
namespace {

struct RecordHeader {
  Record::Kind kind;
  std::uint32_t size;
  Seconds time;
  Seconds delay;
};

template <typename T>
std::string_view bytes_of(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
T from_bytes(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// An absent value is an empty word.
template <typename T>
std::string word_of(const std::optional<T>& value) {
  return value ? fmt::format("{}", *value) : "";
}

std::optional<std::string> optional_text(std::string_view word) {
  return word.empty() ? std::nullopt : std::optional(std::string(word));
}

void append_request(const SpawnRequest& request, Words& words) {
  words.insert(words.end(), {request.executable, request.cwd, std::to_string(request.variables.size())});
  for (const auto& [name, value] : request.variables) words.insert(words.end(), {name, value});
  words.insert(words.end(), request.arguments.begin(), request.arguments.end());
}

SpawnRequest read_request(Words::const_iterator word, Words::const_iterator end) {
  SpawnRequest request{.executable = word[0], .cwd = word[1]};
  int variables = std::stoi(word[2]);
  for (word += 3; variables > 0; --variables, word += 2) request.variables[word[0]] = word[1];
  request.arguments.assign(word, end);
  return request;
}

}  // namespace

Words encode(const Settings& settings) {
  const Limits& limits = settings.limits;
  return {kSetUp,
          word_of(limits.timeout),
          word_of(limits.stall_timeout),
          word_of(limits.memory_bytes),
          fmt::format("{}", limits.grace),
          std::to_string(limits.log_bytes),
          settings.workdir,
          settings.script.value_or("")};
}

Settings decode_settings(const Words& words) {
  return {.limits = {.timeout = parse_real(words.at(1)),
                     .stall_timeout = parse_real(words.at(2)),
                     .memory_bytes = parse_integer(words.at(3)),
                     .grace = parse_real(words.at(4)).value(),
                     .log_bytes = parse_integer(words.at(5)).value()},
          .workdir = words.at(6),
          .script = optional_text(words.at(7))};
}

Words encode(const LaunchRequest& launch) {
  Words words = {kLaunch, launch.folder, std::to_string(launch.attempt), std::to_string(launch.files.size())};
  for (const GeneratedFile& file : launch.files) words.insert(words.end(), {file.path, file.text});
  append_request(launch.request, words);
  return words;
}

LaunchRequest decode_launch(const Words& words) {
  LaunchRequest launch{.folder = words.at(1), .attempt = std::stoi(words.at(2))};
  auto word = words.begin() + 4;
  for (int files = std::stoi(words.at(3)); files > 0; --files, word += 2)
    launch.files.push_back({word[0], word[1]});
  launch.request = read_request(word, words.end());
  return launch;
}

Words encode(Control control) {
  return {kControl, std::to_string(static_cast<int>(control))};
}

Control decode_control(const Words& words) {
  return static_cast<Control>(std::stoi(words.at(1)));
}

Words encode(const char* kind, const SpawnRequest& request) {
  Words words = {kind};
  append_request(request, words);
  return words;
}

SpawnRequest decode_request(const Words& words) {
  return read_request(words.begin() + 1, words.end());
}

void append_record(const Record& record, std::string& stream) {
  const RecordHeader header{record.kind, static_cast<std::uint32_t>(record.data.size()), record.time,
                            record.delay};
  stream.append(bytes_of(header)).append(record.data);
}

std::optional<Record> take_record(std::string_view& stream) {
  if (stream.size() < sizeof(RecordHeader)) return std::nullopt;
  const auto header = from_bytes<RecordHeader>(stream);
  if (stream.size() < sizeof header + header.size) return std::nullopt;
  const Record record{header.kind, header.time, stream.substr(sizeof header, header.size), header.delay};
  stream.remove_prefix(sizeof header + header.size);
  return record;
}

std::string encode(const StartInfo& start) {
  return fmt::format("{} {} {} {} {}", word_of(start.pid), start.started_at, start.is_warm ? "warm" : "",
                     word_of(start.git_commit), word_of(start.script_hash));
}

StartInfo decode_start(std::string_view data) {
  const std::vector<std::string_view> words = split(data, ' ');
  const auto pid = parse_integer(words.at(0));
  return {pid ? std::optional(static_cast<int>(*pid)) : std::nullopt, parse_real(words.at(1)).value(),
          !words.at(2).empty(), optional_text(words.at(3)), optional_text(words.at(4))};
}

std::string encode(const EndInfo& end) {
  return std::string(bytes_of(end));
}

EndInfo decode_end(std::string_view data) {
  return from_bytes<EndInfo>(data);
}

}  // namespace sweep::guardian
