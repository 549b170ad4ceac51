// cuBLAS and cuSOLVER on square matrices in Fortran order.

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <vector>

#define TRY(call)                         \
    do {                                  \
        if (int code = call) return code; \
    } while (0)

static cublasHandle_t blas;
static cusolverDnHandle_t solver;
static cusolverDnParams_t params;
static std::vector<char> host_workspace;

extern "C" int open_libraries(cudaStream_t stream) {
    TRY(cublasCreate(&blas));
    TRY(cublasSetStream(blas, stream));
    TRY(cusolverDnCreate(&solver));
    TRY(cusolverDnSetStream(solver, stream));
    return cusolverDnCreateParams(&params);
}

extern "C" int close_libraries() {
    TRY(cusolverDnDestroyParams(params));
    TRY(cusolverDnDestroy(solver));
    return cublasDestroy(blas);
}

// cuBLAS's default mode does not round to TF32.
extern "C" int gemm(int element_bytes, int n, const void *a, const void *b, void *c) {
    if (element_bytes == sizeof(float)) {
        const float one = 1, zero = 0;
        return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, (const float *)a, n, (const float *)b, n,
                           &zero, (float *)c, n);
    }
    const double one = 1, zero = 0;
    return cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, (const double *)a, n, (const double *)b, n,
                       &zero, (double *)c, n);
}

enum Method { CHOLESKY, LU, QR };

static const cudaDataType F64 = CUDA_R_64F;
static const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER;

// Makes the host's workspace, and says how large the device's must be.
extern "C" int prepare(int method, int n, double *a, size_t *bytes) {
    size_t host_bytes = 0;
    if (method == CHOLESKY) TRY(cusolverDnXpotrf_bufferSize(solver, params, LOWER, n, F64, a, n, F64, bytes, &host_bytes));
    if (method == LU) TRY(cusolverDnXgetrf_bufferSize(solver, params, n, n, F64, a, n, F64, bytes, &host_bytes));
    if (method == QR) TRY(cusolverDnXgeqrf_bufferSize(solver, params, n, n, F64, a, n, F64, a, F64, bytes, &host_bytes));
    host_workspace.resize(host_bytes);
    return 0;
}

// `extras` has room for n pivots or weights.
extern "C" int factor(int method, int n, double *a, void *extras, void *workspace, size_t bytes, int *info) {
    void *host = host_workspace.data();
    const size_t host_bytes = host_workspace.size();
    if (method == CHOLESKY)
        return cusolverDnXpotrf(solver, params, LOWER, n, F64, a, n, F64, workspace, bytes, host, host_bytes, info);
    if (method == LU)
        return cusolverDnXgetrf(solver, params, n, n, F64, a, n, (int64_t *)extras, F64, workspace, bytes, host,
                                host_bytes, info);
    return cusolverDnXgeqrf(solver, params, n, n, F64, a, n, F64, extras, F64, workspace, bytes, host, host_bytes, info);
}
