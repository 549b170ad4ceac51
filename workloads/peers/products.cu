// The peers of the gemv, spmv and cg rows: cuBLAS and cuSPARSE.

#include <cublas_v2.h>
#include <cusparse.h>

#define CHECK(call)                            \
    do {                                       \
        if (int code = int(call)) return code; \
    } while (0)

namespace {

// CG's scalars, which stay on the device so that the host never waits.
struct Scalars {
    double rho, next_rho, curvature, alpha, minus_alpha, beta, one;
};

cublasHandle_t blas;
cusparseHandle_t sparse;
cudaStream_t stream;
Scalars* scalars;

// The product y = A x that was last planned.
struct {
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    cusparseSpMVAlg_t algorithm;
    void* workspace;
} plan;

const double ONE = 1, ZERO = 0;

__global__ void find_alpha(Scalars* s) {
    s->alpha = s->rho / s->curvature;
    s->minus_alpha = -s->alpha;
}

__global__ void find_beta(Scalars* s) {
    s->beta = s->next_rho / s->rho;
    s->rho = s->next_rho;
    s->one = 1;
}

}  // namespace

extern "C" int use_stream(cudaStream_t queue) {
    if (!scalars) {
        CHECK(cublasCreate(&blas));
        CHECK(cusparseCreate(&sparse));
        CHECK(cudaMalloc(&scalars, sizeof(Scalars)));
    }
    stream = queue;
    CHECK(cublasSetStream(blas, stream));
    return cusparseSetStream(sparse, stream);
}

// `a` has m rows and n columns in Fortran order.
extern "C" int gemv(double* y, const double* a, const double* x, int m, int n, int transpose) {
    CHECK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
    return cublasDgemv(blas, transpose ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, &ONE, a, m, x, 1, &ZERO, y, 1);
}

// `algorithm` is 0 or 1.
extern "C" int plan_spmv(double* y, int* offsets, int* indices, double* values, double* x, int n, int entries,
                         int algorithm) {
    if (plan.a) {
        CHECK(cudaStreamSynchronize(stream));
        CHECK(cusparseDestroySpMat(plan.a));
        CHECK(cusparseDestroyDnVec(plan.x));
        CHECK(cusparseDestroyDnVec(plan.y));
        CHECK(cudaFree(plan.workspace));
        plan = {};
    }
    plan.algorithm = algorithm ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_CSR_ALG1;
    CHECK(cusparseCreateCsr(&plan.a, n, n, entries, offsets, indices, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&plan.x, n, x, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&plan.y, n, y, CUDA_R_64F));
    size_t bytes;
    CHECK(cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, plan.a, plan.x, &ZERO, plan.y,
                                  CUDA_R_64F, plan.algorithm, &bytes));
    CHECK(cudaMalloc(&plan.workspace, bytes));
    return cusparseSpMV_preprocess(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, plan.a, plan.x, &ZERO, plan.y,
                                   CUDA_R_64F, plan.algorithm, plan.workspace);
}

extern "C" int spmv() {
    return cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, plan.a, plan.x, &ZERO, plan.y, CUDA_R_64F,
                        plan.algorithm, plan.workspace);
}

// CG from x = 0, with no test for convergence. The plan is for q = A p. With `geam` the new
// direction takes one call in place of two.
extern "C" int cg(double* x, double* r, double* p, double* q, const double* b, int n, int iterations, int geam) {
    Scalars* s = scalars;
    CHECK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    CHECK(cudaMemsetAsync(x, 0, n * sizeof(double), stream));
    CHECK(cublasDcopy(blas, n, b, 1, r, 1));
    CHECK(cublasDcopy(blas, n, b, 1, p, 1));
    CHECK(cublasDdot(blas, n, r, 1, r, 1, &s->rho));
    for (int iteration = 0; iteration < iterations; ++iteration) {
        CHECK(spmv());
        CHECK(cublasDdot(blas, n, p, 1, q, 1, &s->curvature));
        find_alpha<<<1, 1, 0, stream>>>(s);
        CHECK(cublasDaxpy(blas, n, &s->alpha, p, 1, x, 1));
        CHECK(cublasDaxpy(blas, n, &s->minus_alpha, q, 1, r, 1));
        CHECK(cublasDdot(blas, n, r, 1, r, 1, &s->next_rho));
        find_beta<<<1, 1, 0, stream>>>(s);
        if (geam) {
            CHECK(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &s->beta, p, n, &s->one, r, n, p, n));
        } else {
            CHECK(cublasDscal(blas, n, &s->beta, p, 1));
            CHECK(cublasDaxpy(blas, n, &s->one, r, 1, p, 1));
        }
    }
    return cudaGetLastError();
}
