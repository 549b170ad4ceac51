// The peers of the CPU rows, with the signatures of loops.cu.

#include <stddef.h>

int triad(double* restrict a, const double* restrict b, const double* restrict c, double scale, size_t n,
          void* stream) {
#pragma omp parallel for simd
    for (size_t i = 0; i < n; ++i) a[i] = b[i] + scale * c[i];
    return 0;
}

int stencil(double* restrict out, const double* restrict u, int rank, int n, const unsigned block[3], void* stream) {
    if (rank != 2) return 1;
#pragma omp parallel for
    for (ptrdiff_t i = 1; i < n - 1; ++i) {
#pragma omp simd
        for (ptrdiff_t j = 1; j < n - 1; ++j) {
            ptrdiff_t at = i * n + j;
            out[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]) - u[at];
        }
    }
    return 0;
}

int sum(double* total, const double* x, size_t n, void* workspace, size_t workspace_bytes, void* stream) {
    double sum = 0.0;
#pragma omp parallel for simd reduction(+ : sum)
    for (size_t i = 0; i < n; ++i) sum += x[i];
    *total = sum;
    return 0;
}
