// Stands in for libnvidia-ml.so.1 on machines without a GPU: a driver with three devices.

extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlShutdown() {
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 3;
  return 0;
}
}
