#include "orchestrator/model/metric_source.h"

namespace sweep {

std::string_view name_of(MetricSource source) {
  switch (source) {
    case MetricSource::kOutput:
      return "output";
    case MetricSource::kFile:
      return "file";
    case MetricSource::kWandb:
      return "wandb";
    case MetricSource::kTensorboard:
      return "tensorboard";
    case MetricSource::kMlflow:
      return "mlflow";
    case MetricSource::kKeras:
      return "keras";
    case MetricSource::kLightning:
      return "lightning";
    case MetricSource::kTransformers:
      return "transformers";
    case MetricSource::kLine:
      break;
  }
  return "line";
}

std::optional<MetricSource> library_named(std::string_view name) {
  for (const MetricSource library : kCapturedLibraries) {
    if (name_of(library) == name) return library;
  }
  return std::nullopt;
}

}  // namespace sweep
