// The peer of the floyd rows: plain Floyd-Warshall, with a launch for each pivot and a thread for each pair.

namespace {

// With no negative weights the pivot's own row and column never change, so this can work in place.
__global__ void relax(float* lengths, int n, int pivot) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n || j >= n) return;
    float through = lengths[i * n + pivot] + lengths[pivot * n + j];
    if (through < lengths[i * n + j]) lengths[i * n + j] = through;
}

}  // namespace

extern "C" int floyd(float* lengths, int n, cudaStream_t stream) {
    dim3 threads(64, 4), grid((n + threads.x - 1) / threads.x, (n + threads.y - 1) / threads.y);
    for (int pivot = 0; pivot < n; ++pivot) relax<<<grid, threads, 0, stream>>>(lengths, n, pivot);
    return cudaGetLastError();
}
