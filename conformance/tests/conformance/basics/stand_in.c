// Stands in for libcuda.so.1: two GPUs without memory pools, whose memory is the host's. It runs no kernels.
// -D sets VERSION, RETAIN_STATUS and NO_STREAMS.
#include <stdlib.h>
#include <string.h>

#ifndef VERSION
#define VERSION 12000
#endif
#ifndef RETAIN_STATUS
#define RETAIN_STATUS 0
#endif

static char contexts[2];
static __thread void *current;

// The tests open the second GPU.
#define IN_CONTEXT(work) { if (current != &contexts[1]) return 201; work; return 0; }

int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = VERSION; return 0; }
int cuGetErrorString(int code, const char **text) { *text = "as the stand-in describes it"; return 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int length, int device) { strcpy(name, "Stand-in"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 1 << 30; return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    enum { MAJOR = 75, POOLS = 115 };
    *value = attribute == MAJOR ? 8 : attribute != POOLS;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    if (!RETAIN_STATUS) *context = &contexts[device];
    return RETAIN_STATUS;
}

int cuCtxGetCurrent(void **context) { *context = current; return 0; }
int cuCtxSetCurrent(void *context) { current = context; return 0; }
#ifndef NO_STREAMS
int cuStreamCreate(void **stream, unsigned flags) IN_CONTEXT(*stream = contexts)
#endif
int cuStreamSynchronize(void *stream) IN_CONTEXT()
int cuMemAlloc_v2(void **address, size_t bytes) IN_CONTEXT(*address = aligned_alloc(256, (bytes + 255) / 256 * 256))
int cuMemHostAlloc(void **address, size_t bytes, unsigned flags) IN_CONTEXT(*address = aligned_alloc(256, (bytes + 255) / 256 * 256))
int cuMemFree_v2(void *address) IN_CONTEXT(free(address))
int cuMemsetD8Async(void *to, unsigned char byte, size_t bytes, void *stream) IN_CONTEXT(memset(to, byte, bytes))
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes, void *stream) IN_CONTEXT(memcpy(to, from, bytes))
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes, void *stream) IN_CONTEXT(memcpy(to, from, bytes))
