// Stands in for libcuda.so.1. It runs nothing, and keeps what the latest launch was given.

typedef struct { unsigned grid[3], block[3], shared; long stream; } Launch;

// The test says how many arguments to keep. Each of ours has 64 bits.
long count, grid, block, stream, arguments[16];

int cuLaunchKernelEx(Launch *launch, void *function, long **given, void **extra) {
  grid = launch->grid[0], block = launch->block[0], stream = launch->stream;
  for (int i = 0; i < count; i++) arguments[i] = *given[i];
  return 0;
}

int cuCtxGetCurrent(long *context) { return *context = 1, 0; }
int cuModuleLoadData(long *module, void *code) { return *module = 1, 0; }
int cuModuleGetFunction(long *function, long module, char *name) { return *function = 1, 0; }
int cuFuncGetAttribute(int *value, int name, long function) { return *value = 1024, 0; }
int cuDeviceGetAttribute(int *value, int name, int device) { return *value = 1 << 17, 0; }

#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(cuCtxGetDevice) SUCCEEDS(cuCtxGetLimit) SUCCEEDS(cuCtxSetCurrent) SUCCEEDS(cuCtxSetLimit)
SUCCEEDS(cuDeviceGet) SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuDriverGetVersion)
SUCCEEDS(cuFuncSetAttribute) SUCCEEDS(cuFuncSetCacheConfig) SUCCEEDS(cuGetErrorString)
SUCCEEDS(cuModuleUnload) SUCCEEDS(cuPointerGetAttribute) SUCCEEDS(cuPointerGetAttributes)
SUCCEEDS(cuStreamIsCapturing)
