// The peer of the team loop: cuBLAS's matrix-vector product.

#include <cublas_v2.h>

// `a` is in C order, which to cuBLAS is the transpose.
extern "C" int gemv(double* y, const double* a, const double* x, int n, cudaStream_t stream) {
    static cublasHandle_t handle;
    static cudaStream_t current;
    int code = handle ? 0 : cublasCreate(&handle);
    if (code == 0 && stream != current) code = cublasSetStream(handle, current = stream);
    const double one = 1.0, zero = 0.0;
    return code ? code : cublasDgemv(handle, CUBLAS_OP_T, n, n, &one, a, n, x, 1, &zero, y, 1);
}
