// The peers of the loop rows: plain CUDA C++ with a thread for each element, and CUB's sum.

#include <cub/device/device_reduce.cuh>
#include <cuda.h>

namespace {

constexpr unsigned THREADS = 256;

unsigned blocks(size_t n, unsigned threads) { return (n + threads - 1) / threads; }

__global__ void triad_kernel(double* __restrict__ a, const double* __restrict__ b, const double* __restrict__ c,
                             double scale, size_t n) {
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + scale * c[i];
}

// Threads cover the edges too, and skip them, so that warps start on cache lines.
__global__ void stencil2d_kernel(double* __restrict__ out, const double* __restrict__ u, int n) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1) return;
    int at = i * n + j;
    out[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]) - u[at];
}

__global__ void stencil3d_kernel(double* __restrict__ out, const double* __restrict__ u, int n) {
    int k = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y,
        i = blockIdx.z * blockDim.z + threadIdx.z;
    if (i < 1 || j < 1 || k < 1 || i >= n - 1 || j >= n - 1 || k >= n - 1) return;
    int at = (i * n + j) * n + k;
    out[at] = u[at - n * n] + u[at + n * n] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 6.0 * u[at];
}

}  // namespace

extern "C" int triad(double* a, const double* b, const double* c, double scale, size_t n, cudaStream_t stream) {
    triad_kernel<<<blocks(n, THREADS), THREADS, 0, stream>>>(a, b, c, scale, n);
    return cudaGetLastError();
}

extern "C" int bare_triads(double* a, const double* b, const double* c, double scale, size_t n, int launches,
                           cudaStream_t stream) {
    cudaFunction_t function;
    int code = cudaGetFuncBySymbol(&function, (const void*)triad_kernel);
    void* parameters[] = {&a, &b, &c, &scale, &n};
    for (int launch = 0; launch < launches && code == 0; ++launch)
        code = cuLaunchKernel(function, blocks(n, THREADS), 1, 1, THREADS, 1, 1, 0, stream, parameters, nullptr);
    return code;
}

extern "C" int stencil(double* out, const double* u, int rank, int n, const unsigned block[3], cudaStream_t stream) {
    dim3 threads(block[0], block[1], block[2]);
    dim3 grid(blocks(n, threads.x), blocks(n, threads.y), rank == 3 ? blocks(n, threads.z) : 1);
    (rank == 3 ? stencil3d_kernel : stencil2d_kernel)<<<grid, threads, 0, stream>>>(out, u, n);
    return cudaGetLastError();
}

extern "C" int sum(double* total, const double* x, size_t n, void* workspace, size_t workspace_bytes,
                   cudaStream_t stream) {
    return cub::DeviceReduce::Sum(workspace, workspace_bytes, x, total, int(n), stream);
}
