// The peers of the scan and sort rows: CUB. With a null workspace, each only says how large one must be.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

extern "C" int scan(double* out, const double* in, int n, void* workspace, size_t* workspace_bytes,
                    cudaStream_t stream) {
    return cub::DeviceScan::InclusiveSum(workspace, *workspace_bytes, in, out, n, stream);
}

// As ours does, it sorts between the keys and a spare array, and leaves the result in the keys.
extern "C" int sort(unsigned* keys, unsigned* spare, int n, void* workspace, size_t* workspace_bytes,
                    cudaStream_t stream) {
    cub::DoubleBuffer<unsigned> sides(keys, spare);
    cudaError_t code = cub::DeviceRadixSort::SortKeys(workspace, *workspace_bytes, sides, n, 0, 32, stream);
    if (code != cudaSuccess || sides.Current() == keys) return code;
    return cudaMemcpyAsync(keys, spare, sizeof(unsigned) * n, cudaMemcpyDeviceToDevice, stream);
}
