#include "worker/train/weights.h"

#include <fmt/core.h>

#include "worker/base/bytes.h"
#include "worker/train/npz.h"

namespace worker {
namespace {

template <typename Range>
NpyArray list(std::string name, std::string type, const Range& values) {
  return {std::move(name), std::move(type), {std::size(values)}, std::string(bytes_of(values))};
}

NpyArray scalar(NpyArray single) {
  single.shape.clear();
  return single;
}

void add_layers(const Network& network, std::vector<NpyArray>& arrays) {
  for (std::size_t i = 0; i < network.layer_count(); ++i) {
    const auto [kernel, bias] = network.weights(i);
    arrays.push_back(list(fmt::format("kernel_{}", i), "f4", kernel));
    arrays.back().shape = {kernel.size() / bias.size(), bias.size()};
    arrays.push_back(list(fmt::format("bias_{}", i), "f4", bias));
  }
  const std::string activation(kActivationNames[static_cast<std::size_t>(network.activation())]);
  arrays.push_back(scalar(text_array("activation", {activation})));
}

void add_inputs(const Dataset& data, std::vector<NpyArray>& arrays) {
  std::vector<double> offsets;
  std::vector<double> scales;
  for (const Scaling& scaling : data.input_scalings()) {
    offsets.push_back(scaling.offset);
    scales.push_back(scaling.scale);
  }
  arrays.push_back(list("input_offset", "f8", offsets));
  arrays.push_back(list("input_scale", "f8", scales));
  if (data.table().columns.empty()) return;

  std::vector<std::string> columns;
  std::vector<std::string> categories;
  for (const Column& column : data.table().columns) {
    categories.insert(categories.end(), column.categories.begin(), column.categories.end());
    if (column.categories.empty()) categories.emplace_back();
    columns.resize(categories.size(), column.name);
  }
  arrays.push_back(text_array("input_column", columns));
  arrays.push_back(text_array("input_category", categories));
}

void add_target(const Dataset& data, std::vector<NpyArray>& arrays) {
  arrays.push_back(scalar(text_array("target", {data.table().target.name})));
  if (data.has_classes()) {
    arrays.push_back(text_array("classes", data.table().target.categories));
  } else {
    arrays.push_back(scalar(list("target_offset", "f8", std::array{data.target_scaling().offset})));
    arrays.push_back(scalar(list("target_scale", "f8", std::array{data.target_scaling().scale})));
  }
}

}  // namespace

void save_weights(const std::filesystem::path& path, const Network& network, const Dataset& data) {
  std::vector<NpyArray> arrays;
  add_layers(network, arrays);
  add_inputs(data, arrays);
  add_target(data, arrays);
  arrays.push_back(list("train_rows", "u4", data.split().train));
  arrays.push_back(list("validation_rows", "u4", data.split().validation));
  write_npz(path, arrays);
}

}  // namespace worker
