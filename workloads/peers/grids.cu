// The peers of the lbm, dirac, spectral and weno rows, in plain CUDA C++.

namespace {

constexpr int THREADS = 128;

int blocks(int n) { return (n + THREADS - 1) / THREADS; }

// The periodic neighbour that a step of `c` leads from.
__device__ inline int upwind(int i, int c, int n) {
    return c > 0 ? (i == 0 ? n - 1 : i - 1) : c < 0 ? (i + 1 == n ? 0 : i + 1) : i;
}

namespace lbm {

template <class T>
__device__ inline T equilibrium(int q, const int* c, T rho, T ux, T uy, T uz) {
    T w = q == 0 ? T(1. / 3) : q < 7 ? T(1. / 18) : T(1. / 36), cu = c[0] * ux + c[1] * uy + c[2] * uz;
    return w * rho * (1 + 3 * cu + T(4.5) * cu * cu - T(1.5) * (ux * ux + uy * uy + uz * uz));
}

template <class T>
__global__ void kernel(T* __restrict__ out, const T* __restrict__ f, int n, T omega) {
    constexpr int C[19][3] = {{0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},  {0, -1, 0}, {0, 0, 1},   {0, 0, -1},
                              {1, 1, 0},  {-1, -1, 0}, {1, -1, 0},  {-1, 1, 0}, {1, 0, 1},  {-1, 0, -1}, {1, 0, -1},
                              {-1, 0, 1}, {0, 1, 1},   {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z;
    if (x >= n) return;
    size_t cells = size_t(n) * n * n;
    T g[19], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
    for (int q = 0; q < 19; q++) {
        g[q] = f[q * cells + (upwind(z, C[q][2], n) * n + upwind(y, C[q][1], n)) * n + upwind(x, C[q][0], n)];
        rho += g[q];
        ux += C[q][0] * g[q];
        uy += C[q][1] * g[q];
        uz += C[q][2] * g[q];
    }
    T inv = 1 / rho;
    ux *= inv;
    uy *= inv;
    uz *= inv;
#pragma unroll
    for (int q = 0; q < 19; q++)
        out[q * cells + (z * n + y) * n + x] = g[q] + omega * (equilibrium(q, C[q], rho, ux, uy, uz) - g[q]);
}

}  // namespace lbm

namespace dirac {

struct alignas(16) Complex {
    double re, im;
};

__device__ inline Complex operator+(Complex z, Complex w) { return {z.re + w.re, z.im + w.im}; }
__device__ inline Complex operator*(Complex z, Complex w) {
    return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}
__device__ inline Complex conj(Complex z) { return {z.re, -z.im}; }

__device__ inline Complex times_i_to(int power, Complex z) {
    switch (power % 4) {
        case 0: return z;
        case 1: return {-z.im, z.re};
        case 2: return {-z.re, -z.im};
        default: return {z.im, -z.re};
    }
}

// Adds (1 + i^sign gamma) U psi, where `sign` is 0 or 2 and `psi` starts at the neighbour.
__device__ inline void add_hop(Complex sum[4][3], const Complex u[3][3], const Complex* __restrict__ psi, int sites,
                               int mu, int sign) {
    constexpr int PARTNER[4][2] = {{3, 2}, {3, 2}, {2, 3}, {2, 3}}, POWER[4][2] = {{1, 1}, {2, 0}, {1, 3}, {0, 0}};
#pragma unroll
    for (int spin = 0; spin < 2; spin++) {
        int partner = PARTNER[mu][spin], power = POWER[mu][spin];
        Complex half[3];
#pragma unroll
        for (int a = 0; a < 3; a++)
            half[a] = psi[(3 * spin + a) * sites] + times_i_to(sign + power, psi[(3 * partner + a) * sites]);
#pragma unroll
        for (int a = 0; a < 3; a++) {
            Complex moved = u[a][0] * half[0] + u[a][1] * half[1] + u[a][2] * half[2];
            sum[spin][a] = sum[spin][a] + moved;
            sum[partner][a] = sum[partner][a] + times_i_to(sign + 4 - power, moved);
        }
    }
}

__global__ void kernel(Complex* __restrict__ out, const Complex* __restrict__ psi, const Complex* __restrict__ links,
                       int n, double kappa) {
    int site = blockIdx.x * blockDim.x + threadIdx.x, sites = n * n * n * n;
    if (site >= sites) return;
    Complex sum[4][3] = {}, u[3][3];
    int stride = 1, rest = site;
#pragma unroll
    for (int mu = 0; mu < 4; mu++) {
        int i = rest % n;
        int ahead = site + (upwind(i, -1, n) - i) * stride, behind = site + (upwind(i, 1, n) - i) * stride;
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) u[a][b] = links[(9 * mu + 3 * b + a) * sites + site];
        add_hop(sum, u, psi + ahead, sites, mu, 2);
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) u[b][a] = conj(links[(9 * mu + 3 * b + a) * sites + behind]);
        add_hop(sum, u, psi + behind, sites, mu, 0);
        rest /= n;
        stride *= n;
    }
#pragma unroll
    for (int spin = 0; spin < 4; spin++)
        for (int a = 0; a < 3; a++) {
            int at = (3 * spin + a) * sites + site;
            out[at] = {psi[at].re - kappa * sum[spin][a].re, psi[at].im - kappa * sum[spin][a].im};
        }
}

}  // namespace dirac

namespace spectral {

constexpr int N = 8, POINTS = N * N * N;

// A block for each element, and a thread for each of its nodes.
__global__ void kernel(double* __restrict__ out, const double* __restrict__ u, const double* __restrict__ geometry,
                       const double* __restrict__ derivative) {
    __shared__ double d[N][N], local[N][N][N], flux_r[N][N][N], flux_s[N][N][N], flux_t[N][N][N];
    int e = blockIdx.x, i = threadIdx.x, j = threadIdx.y, k = threadIdx.z, point = (k * N + j) * N + i;
    if (k == 0) d[j][i] = derivative[point];
    local[k][j][i] = u[e * POINTS + point];
    __syncthreads();
    double ur = 0, us = 0, ut = 0, g[6];
#pragma unroll
    for (int m = 0; m < N; m++) {
        ur += d[i][m] * local[k][j][m];
        us += d[j][m] * local[k][m][i];
        ut += d[k][m] * local[m][j][i];
    }
    for (int factor = 0; factor < 6; factor++) g[factor] = geometry[(6 * e + factor) * POINTS + point];
    flux_r[k][j][i] = g[0] * ur + g[1] * us + g[2] * ut;
    flux_s[k][j][i] = g[1] * ur + g[3] * us + g[4] * ut;
    flux_t[k][j][i] = g[2] * ur + g[4] * us + g[5] * ut;
    __syncthreads();
    double sum = 0;
#pragma unroll
    for (int m = 0; m < N; m++) {
        sum += d[m][i] * flux_r[k][j][m];
        sum += d[m][j] * flux_s[k][m][i];
        sum += d[m][k] * flux_t[m][j][i];
    }
    out[e * POINTS + point] = sum;
}

}  // namespace spectral

namespace weno {

constexpr int GHOSTS = 3;
constexpr double GAMMA = 1.4, EPSILON = 1e-6;

__device__ inline double square(double x) { return x * x; }

__device__ inline double reconstruct(double a, double b, double c, double d, double e) {
    double candidates[3] = {2 * a - 7 * b + 11 * c, -b + 5 * c + 2 * d, 2 * c + 5 * d - e};
    double roughness[3] = {13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c),
                           13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d),
                           13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e)};
    double ideal[3] = {0.1, 0.6, 0.3}, sum = 0, weights = 0;
    for (int k = 0; k < 3; k++) {
        double weight = ideal[k] / square(EPSILON + roughness[k]);
        sum += weight * candidates[k];
        weights += weight;
    }
    return sum / (6 * weights);
}

// Returns the speed of the fastest wave.
__device__ inline double euler_flux(const double q[5], int axis, double flux[5]) {
    double volume = 1 / q[0], velocity = q[1 + axis] * volume;
    double pressure = (GAMMA - 1) * (q[4] - 0.5 * volume * (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]));
    for (int v = 0; v < 5; v++) flux[v] = velocity * q[v];
    flux[1 + axis] += pressure;
    flux[4] += pressure * velocity;
    return fabs(velocity) + sqrt(GAMMA * pressure * volume);
}

__global__ void kernel(double* __restrict__ out, const double* __restrict__ state, int n) {
    int cell = blockIdx.x * blockDim.x + threadIdx.x, cells = n * n * n, m = n + 2 * GHOSTS;
    if (cell >= cells) return;
    int x = cell % n, y = cell / n % n, z = cell / (n * n);
    int centre = ((z + GHOSTS) * m + y + GHOSTS) * m + x + GHOSTS, strides[3] = {1, m, m * m};
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        double left[5], right[5], left_flux[5], right_flux[5];
#pragma unroll
        for (int v = 0; v < 5; v++) {
            double line[6];
            for (int s = 0; s < 6; s++) line[s] = state[v * m * m * m + centre + (s - 3) * strides[axis]];
            left[v] = reconstruct(line[0], line[1], line[2], line[3], line[4]);
            right[v] = reconstruct(line[5], line[4], line[3], line[2], line[1]);
        }
        double speed = fmax(euler_flux(left, axis, left_flux), euler_flux(right, axis, right_flux));
#pragma unroll
        for (int v = 0; v < 5; v++)
            out[(5 * axis + v) * cells + cell] = 0.5 * (left_flux[v] + right_flux[v] - speed * (right[v] - left[v]));
    }
}

}  // namespace weno

}  // namespace

// `bytes` is the size of a population, and chooses between float and double.
extern "C" int lbm_step(void* out, const void* f, int bytes, int n, double omega, cudaStream_t stream) {
    dim3 grid(blocks(n), n, n);
    if (bytes == sizeof(float))
        lbm::kernel<float><<<grid, THREADS, 0, stream>>>((float*)out, (const float*)f, n, omega);
    else
        lbm::kernel<double><<<grid, THREADS, 0, stream>>>((double*)out, (const double*)f, n, omega);
    return cudaGetLastError();
}

extern "C" int wilson(void* out, const void* psi, const void* links, int n, double kappa, cudaStream_t stream) {
    using dirac::Complex;
    dirac::kernel<<<blocks(n * n * n * n), THREADS, 0, stream>>>((Complex*)out, (const Complex*)psi,
                                                                 (const Complex*)links, n, kappa);
    return cudaGetLastError();
}

extern "C" int stiffness(double* out, const double* u, const double* geometry, const double* derivative, int elements,
                         cudaStream_t stream) {
    dim3 threads(spectral::N, spectral::N, spectral::N);
    spectral::kernel<<<elements, threads, 0, stream>>>(out, u, geometry, derivative);
    return cudaGetLastError();
}

extern "C" int weno_fluxes(double* out, const double* state, int n, cudaStream_t stream) {
    weno::kernel<<<blocks(n * n * n), THREADS, 0, stream>>>(out, state, n);
    return cudaGetLastError();
}
