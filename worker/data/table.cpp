#include "worker/data/table.h"

#include <algorithm>
#include <set>

#include "worker/base/bytes.h"
#include "worker/base/error.h"
#include "worker/data/spec.h"

namespace worker {
namespace {

void write_column(ByteWriter& writer, const Column& column) {
  writer.write_block(column.name);
  writer.write_strings(column.categories);
}

Column read_column(ByteReader& reader) {
  return {std::string(reader.read_block()), reader.read_strings()};
}

template <typename T>
std::span<const T> view_as(std::string_view bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace

SharedBytes pack(const Table& table) {
  ByteWriter writer;
  writer.write_size(table.width);
  writer.write_size(table.columns.size());
  for (const Column& column : table.columns) write_column(writer, column);
  write_column(writer, table.target);
  writer.write_strings(table.notes);
  writer.write_block(bytes_of(table.targets));
  writer.write_block(bytes_of(table.pixels));
  writer.write_block(bytes_of(table.numbers));
  const auto bytes = std::make_shared<const std::string>(writer.take());
  return {bytes, *bytes};
}

Table unpack(const SharedBytes& packed) {
  ByteReader reader(packed.bytes);
  Table table;
  table.width = reader.read_size();
  for (std::size_t left = reader.read_size(); left > 0; --left) table.columns.push_back(read_column(reader));
  table.target = read_column(reader);
  table.notes = reader.read_strings();
  table.targets = view_as<double>(reader.read_block());
  table.pixels = view_as<std::uint8_t>(reader.read_block());
  table.numbers = view_as<double>(reader.read_block());
  table.storage = packed.owner;
  return table;
}

Column numeric_target(std::span<double> labels, bool as_classes, const std::string& where) {
  Column target;
  if (!as_classes) return target;
  std::set<double> distinct;
  for (const double label : labels) {
    distinct.insert(label);
    if (distinct.size() > kMaxCategories) {
      throw InputError("{}: over {} different labels. To predict a number, pass --task=regression", where,
                       kMaxCategories);
    }
  }
  const std::vector<double> sorted(distinct.begin(), distinct.end());
  for (const double label : sorted) target.categories.push_back(fmt::format("{}", label));
  for (double& label : labels) {
    label = static_cast<double>(std::ranges::lower_bound(sorted, label) - sorted.begin());
  }
  return target;
}

}  // namespace worker
