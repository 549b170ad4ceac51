// 64 dependent calls of one of CUDA's functions on each element. The steps and their order are
// those of kernels/src/maths.rs.

#include <cuda_runtime.h>

template <int F, typename T> __device__ T step(T x, T start) {
    if (F == 0) return exp(-x * start);
    if (F == 1) return log(x + start + T(1));
    if (F == 2) return sin(x + start);
    if (F == 3) return pow(x + start, T(0.5) * start);
    if (F == 4) return erf(x + start);
    if (F == 5) return tanh(x * start + T(0.25));
    if (F == 6) return cbrt(x + start);
    if (F == 7) return atan2(start, x + T(0.25));
    return T(1) / sqrt(x + start);
}

template <int F, typename T> __global__ void chain(T *__restrict__ out, const T *__restrict__ in, size_t n) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i >= n) return;
    T start = T(0.75) + T(0.5) * in[i], x = start;
    for (int call = 0; call < 64; call++) x = step<F>(x, start);
    out[i] = x;
}

template <typename T> int run(int function, void *out, const void *in, size_t n, cudaStream_t stream) {
    void (*kernels[])(T *, const T *, size_t) = {chain<0, T>, chain<1, T>, chain<2, T>, chain<3, T>, chain<4, T>,
                                                 chain<5, T>, chain<6, T>, chain<7, T>, chain<8, T>};
    kernels[function]<<<(n + 255) / 256, 256, 0, stream>>>((T *)out, (const T *)in, n);
    return cudaGetLastError();
}

extern "C" int maths(int function, int bytes, void *out, const void *in, size_t n, cudaStream_t stream) {
    return (bytes == 4 ? run<float> : run<double>)(function, out, in, n, stream);
}
