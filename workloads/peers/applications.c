// The peers of cpu-lbm and cpu-hydro-force, with the signatures of grids.cu and hydro.cu.

#include <math.h>
#include <stddef.h>

static const int C[19][3] = {{0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},  {0, -1, 0}, {0, 0, 1},   {0, 0, -1},
                             {1, 1, 0},  {-1, -1, 0}, {1, -1, 0},  {-1, 1, 0}, {1, 0, 1},  {-1, 0, -1}, {1, 0, -1},
                             {-1, 0, 1}, {0, 1, 1},   {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};

static inline int upwind(int i, int c, int n) {
    return c > 0 ? (i == 0 ? n - 1 : i - 1) : c < 0 ? (i + 1 == n ? 0 : i + 1) : i;
}

static inline double equilibrium(int q, double rho, double ux, double uy, double uz) {
    double w = q == 0 ? 1. / 3 : q < 7 ? 1. / 18 : 1. / 36, cu = C[q][0] * ux + C[q][1] * uy + C[q][2] * uz;
    return w * rho * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy + uz * uz));
}

static inline void lbm_cell(double* restrict out, const double* restrict f, int n, double omega, int x, int y, int z) {
    size_t cells = (size_t)n * n * n;
    double g[19], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma GCC unroll 19
    for (int q = 0; q < 19; q++) {
        g[q] = f[q * cells + (upwind(z, C[q][2], n) * n + upwind(y, C[q][1], n)) * n + upwind(x, C[q][0], n)];
        rho += g[q];
        ux += C[q][0] * g[q];
        uy += C[q][1] * g[q];
        uz += C[q][2] * g[q];
    }
    double inv = 1 / rho;
    ux *= inv;
    uy *= inv;
    uz *= inv;
#pragma GCC unroll 19
    for (int q = 0; q < 19; q++)
        out[q * cells + (z * n + y) * n + x] = g[q] + omega * (equilibrium(q, rho, ux, uy, uz) - g[q]);
}

int lbm_step(double* restrict out, const double* restrict f, int bytes, int n, double omega, void* stream) {
    if (bytes != sizeof(double)) return 1;
#pragma omp parallel for collapse(2)
    for (int z = 0; z < n; z++)
        for (int y = 0; y < n; y++) {
#pragma omp simd
            for (int x = 0; x < n; x++) lbm_cell(out, f, n, omega, x, y, z);
        }
    return 0;
}

static inline double sign(int a, int d) { return (a >> d) & 1 ? 1.0 : -1.0; }

static inline void gather(const unsigned* nodes, const double* field, double out[8][3]) {
    for (int a = 0; a < 8; a++)
        for (int d = 0; d < 3; d++) out[a][d] = field[3 * (size_t)nodes[a] + d];
}

int force(int elements, double* restrict corner, double* restrict grad, const unsigned* restrict conn,
          const double* restrict x, const double* restrict v, const double* restrict stress,
          const double* restrict den, const double* restrict pres, const double* restrict sspd, void* stream) {
#pragma omp parallel for
    for (int e = 0; e < elements; e++) {
        double xs[8][3], vs[8][3], cof[3][3], j[3][3] = {0}, b[8][3] = {0}, l[3][3] = {0}, xm[3] = {0}, vm[3] = {0};
        double rho = den[e], p = pres[e], c = sspd[e];
        gather(conn + 8 * e, x, xs);
        gather(conn + 8 * e, v, vs);
        for (int a = 0; a < 8; a++)
            for (int r = 0; r < 3; r++)
                for (int s = 0; s < 3; s++) j[r][s] += 0.125 * sign(a, s) * xs[a][r];
        for (int r = 0; r < 3; r++)
            for (int s = 0; s < 3; s++)
                cof[r][s] = j[(r + 1) % 3][(s + 1) % 3] * j[(r + 2) % 3][(s + 2) % 3] -
                            j[(r + 1) % 3][(s + 2) % 3] * j[(r + 2) % 3][(s + 1) % 3];
        double vol = 8 * (j[0][0] * cof[0][0] + j[0][1] * cof[0][1] + j[0][2] * cof[0][2]), inv = 1 / vol;
        for (int a = 0; a < 8; a++)
            for (int i = 0; i < 3; i++)
                for (int k = 0; k < 3; k++) b[a][i] += cof[i][k] * sign(a, k);
        for (int a = 0; a < 8; a++)
            for (int i = 0; i < 3; i++) {
                xm[i] += 0.125 * xs[a][i];
                vm[i] += 0.125 * vs[a][i];
                for (int k = 0; k < 3; k++) l[i][k] += vs[a][i] * b[a][k];
            }
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < 3; k++) grad[9 * e + 3 * i + k] = l[i][k] *= inv;
        double div = l[0][0] + l[1][1] + l[2][2], h = cbrt(vol);
        double q = div < 0 ? rho * h * div * (1.5 * h * div - 0.5 * c) : 0, damp = 0.02 * rho * c * h * h;
        for (int a = 0; a < 8; a++)
            for (int i = 0; i < 3; i++) {
                double t = (p + q) * b[a][i], hg = vs[a][i] - vm[i];
                for (int k = 0; k < 3; k++) {
                    t -= stress[9 * e + 3 * i + k] * b[a][k];
                    hg -= l[i][k] * (xs[a][k] - xm[k]);
                }
                corner[24 * e + 3 * a + i] = t - damp * hg;
            }
    }
    return 0;
}
