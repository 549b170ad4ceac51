// One call of one of the C library's functions on each element, with the signature and steps of maths.cu.

#include <math.h>
#include <stddef.h>

#define EACH(step)                                               \
    _Pragma("omp parallel for") for (size_t i = 0; i < n; ++i) { \
        double start = 0.75 + 0.5 * in[i], x = start;            \
        out[i] = step;                                           \
    }                                                            \
    return 0

int maths(int function, int bytes, double* restrict out, const double* restrict in, size_t n, void* stream) {
    if (bytes != sizeof(double)) return 1;
    switch (function) {
        case 0: EACH(exp(-x * start));
        case 1: EACH(log(x + start + 1));
        case 2: EACH(sin(x + start));
        case 3: EACH(pow(x + start, 0.5 * start));
        case 4: EACH(erf(x + start));
        case 5: EACH(tanh(x * start + 0.25));
        case 6: EACH(cbrt(x + start));
        case 7: EACH(atan2(start, x + 0.25));
        default: EACH(1 / sqrt(x + start));
    }
}
