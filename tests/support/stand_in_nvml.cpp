// Stands in for libnvidia-ml.so.1 on machines without a GPU: a driver with four devices, one of them
// forbidden.

extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlShutdown() {
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 4;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void**) {
  constexpr int kNoPermission = 4;
  return index == 1 ? kNoPermission : 0;
}
}
