// The peer of the FFT rows: cuFFT, out of place, with plans that own their workspace.

#include <cufft.h>

extern "C" int plan(cufftHandle* handle, int rank, int* shape, int batch, int single, int real, cudaStream_t stream) {
    cufftType type = real ? (single ? CUFFT_R2C : CUFFT_D2Z) : (single ? CUFFT_C2C : CUFFT_Z2Z);
    int code = cufftPlanMany(handle, rank, shape, nullptr, 1, 0, nullptr, 1, 0, type, batch);
    return code ? code : cufftSetStream(*handle, stream);
}

extern "C" int forward(cufftHandle handle, int single, int real, void* spectrum, void* signal) {
    if (real)
        return single ? cufftExecR2C(handle, (cufftReal*)signal, (cufftComplex*)spectrum)
                      : cufftExecD2Z(handle, (cufftDoubleReal*)signal, (cufftDoubleComplex*)spectrum);
    return single ? cufftExecC2C(handle, (cufftComplex*)signal, (cufftComplex*)spectrum, CUFFT_FORWARD)
                  : cufftExecZ2Z(handle, (cufftDoubleComplex*)signal, (cufftDoubleComplex*)spectrum, CUFFT_FORWARD);
}

extern "C" int destroy(cufftHandle handle) { return cufftDestroy(handle); }

// Moves numbers between arrays of real and of complex elements.
extern "C" int copy(void* to, const void* from, size_t bytes, cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}
