// The peers of the hydro rows: plain CUDA C++ with a thread for each element or node.

struct Material {
    unsigned long long kind;
    double p[6], shear, yield_stress;
};

namespace {

constexpr int THREADS = 256;

int blocks(int n) { return (n + THREADS - 1) / THREADS; }

__device__ inline double sign(int a, int d) { return (a >> d) & 1 ? 1.0 : -1.0; }

__device__ inline void gather(const unsigned* nodes, const double* field, double out[8][3]) {
    for (int a = 0; a < 8; a++)
        for (int d = 0; d < 3; d++) out[a][d] = field[3 * size_t(nodes[a]) + d];
}

__device__ inline void jacobian(double x[8][3], double j[3][3]) {
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++) j[r][c] = 0;
    for (int a = 0; a < 8; a++)
        for (int r = 0; r < 3; r++)
            for (int c = 0; c < 3; c++) j[r][c] += 0.125 * sign(a, c) * x[a][r];
}

__device__ inline double determinant(double j[3][3]) {
    return j[0][0] * (j[1][1] * j[2][2] - j[2][1] * j[1][2]) - j[0][1] * (j[1][0] * j[2][2] - j[2][0] * j[1][2]) +
           j[0][2] * (j[1][0] * j[2][1] - j[2][0] * j[1][1]);
}

// Positive doubles are ordered as their bits are.
__global__ void time_step_kernel(int elements, const unsigned* __restrict__ conn, const double* __restrict__ x,
                                 const double* __restrict__ sspd, unsigned long long* least_bits) {
    __shared__ double of_warp[THREADS / 32];
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    double dt = 1e300;
    if (e < elements) {
        double xs[8][3], least = 1e300;
        gather(conn + 8 * e, x, xs);
        for (int a = 0; a < 8; a++)
            for (int b = a + 1; b < 8; b++) {
                double d2 = 0;
                for (int d = 0; d < 3; d++) d2 += (xs[a][d] - xs[b][d]) * (xs[a][d] - xs[b][d]);
                least = fmin(least, d2);
            }
        dt = 0.2 * sqrt(least) / sspd[e];
    }
    for (int offset = 16; offset; offset >>= 1) dt = fmin(dt, __shfl_down_sync(~0u, dt, offset));
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = dt;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int w = 0; w < THREADS / 32; w++) dt = fmin(dt, of_warp[w]);
        atomicMin(least_bits, (unsigned long long)__double_as_longlong(dt));
    }
}

__global__ void force_kernel(int elements, double* __restrict__ corner, double* __restrict__ grad,
                             const unsigned* __restrict__ conn, const double* __restrict__ x,
                             const double* __restrict__ v, const double* __restrict__ stress,
                             const double* __restrict__ den, const double* __restrict__ pres,
                             const double* __restrict__ sspd) {
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    if (e >= elements) return;
    double xs[8][3], vs[8][3], j[3][3], cof[3][3], b[8][3] = {}, l[3][3] = {}, xm[3] = {}, vm[3] = {};
    double rho = den[e], p = pres[e], c = sspd[e];
    gather(conn + 8 * e, x, xs);
    gather(conn + 8 * e, v, vs);
    jacobian(xs, j);
    double vol = 8 * determinant(j), inv = 1 / vol;
    for (int r = 0; r < 3; r++)
        for (int s = 0; s < 3; s++)
            cof[r][s] = j[(r + 1) % 3][(s + 1) % 3] * j[(r + 2) % 3][(s + 2) % 3] -
                        j[(r + 1) % 3][(s + 2) % 3] * j[(r + 2) % 3][(s + 1) % 3];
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

__global__ void move_nodes_kernel(int nodes, double* __restrict__ x, double* __restrict__ v,
                                  double* __restrict__ half, const int* __restrict__ start,
                                  const unsigned* __restrict__ list, const double* __restrict__ corner,
                                  const double* __restrict__ mass, const unsigned char* __restrict__ fixed,
                                  double dt) {
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= nodes) return;
    double f[3] = {};
    for (int p = start[n]; p < start[n + 1]; p++)
        for (int d = 0; d < 3; d++) f[d] += corner[3 * size_t(list[p]) + d];
    double k = dt / mass[n];
    for (int d = 0; d < 3; d++) {
        double before = v[3 * n + d], after = (fixed[n] >> d) & 1 ? 0 : before + k * f[d];
        double mean = 0.5 * (before + after);
        half[3 * n + d] = mean;
        v[3 * n + d] = after;
        x[3 * n + d] += dt * mean;
    }
}

__global__ void update_kernel(int elements, double* __restrict__ vol, double* __restrict__ den,
                              double* __restrict__ sie, double* __restrict__ pres, double* __restrict__ sspd,
                              double* __restrict__ stress, const unsigned* __restrict__ conn,
                              const double* __restrict__ x, const double* __restrict__ half,
                              const double* __restrict__ corner, const double* __restrict__ grad,
                              const double* __restrict__ mass, const unsigned* __restrict__ mat_id,
                              const Material* __restrict__ materials, double dt) {
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    if (e >= elements) return;
    double xs[8][3], vs[8][3], j[3][3], work = 0;
    const Material& m = materials[mat_id[e]];
    gather(conn + 8 * e, x, xs);
    gather(conn + 8 * e, half, vs);
    for (int a = 0; a < 8; a++)
        for (int d = 0; d < 3; d++) work += corner[24 * e + 3 * a + d] * vs[a][d];
    double energy = sie[e] -= dt * work / mass[e];
    jacobian(xs, j);
    double rho = den[e] = mass[e] / (vol[e] = 8 * determinant(j)), p, c2;
    const double* c = m.p;
    if (m.kind == 0) {
        p = (c[0] - 1) * rho * energy;
        c2 = c[0] * p / rho;
    } else if (m.kind == 1) {
        double v = c[5] / rho, e1 = c[0] * exp(-c[2] * v), e2 = c[1] * exp(-c[3] * v), w = c[4];
        p = e1 * (1 - w / (c[2] * v)) + e2 * (1 - w / (c[3] * v)) + w * rho * energy;
        c2 = (v * (c[2] * e1 + c[3] * e2) + (1 + w) * w * rho * energy) / rho;
    } else {
        p = c[1] * c[1] * (rho - c[0]) + c[2] * rho * energy;
        c2 = c[1] * c[1] + c[2] * (energy + p / rho);
    }
    pres[e] = p;
    sspd[e] = sqrt(fmax(c2, 1e-6));
    if (m.shear > 0) {
        double l[3][3], s[3][3], w[3][3], t[3][3], j2 = 0;
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) {
                l[a][b] = grad[9 * e + 3 * a + b];
                s[a][b] = stress[9 * e + 3 * a + b];
            }
        double third = (l[0][0] + l[1][1] + l[2][2]) / 3;
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) w[a][b] = 0.5 * (l[a][b] - l[b][a]);
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) {
                double ws = 0, sw = 0;
                for (int k = 0; k < 3; k++) {
                    ws += w[a][k] * s[k][b];
                    sw += s[a][k] * w[k][b];
                }
                double strain = 0.5 * (l[a][b] + l[b][a]) - (a == b ? third : 0);
                t[a][b] = s[a][b] + dt * (2 * m.shear * strain + ws - sw);
                j2 += t[a][b] * t[a][b];
            }
        double scale = fmin(1.0, m.yield_stress / sqrt(1.5 * j2 + 1e-30));
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) stress[9 * e + 3 * a + b] = t[a][b] * scale;
    }
}

}  // namespace

// `dt` is on the host, and `least_bits` on the device.
extern "C" int time_step(int elements, double* dt, unsigned long long* least_bits, const unsigned* conn,
                         const double* x, const double* sspd, cudaStream_t stream) {
    cudaMemsetAsync(least_bits, 0x7f, sizeof *least_bits, stream);
    time_step_kernel<<<blocks(elements), THREADS, 0, stream>>>(elements, conn, x, sspd, least_bits);
    cudaMemcpyAsync(dt, least_bits, sizeof *dt, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return cudaGetLastError();
}

extern "C" int force(int elements, double* corner, double* grad, const unsigned* conn, const double* x,
                     const double* v, const double* stress, const double* den, const double* pres,
                     const double* sspd, cudaStream_t stream) {
    force_kernel<<<blocks(elements), THREADS, 0, stream>>>(elements, corner, grad, conn, x, v, stress, den, pres, sspd);
    return cudaGetLastError();
}

extern "C" int move_nodes(int nodes, double* x, double* v, double* half, const int* start, const unsigned* list,
                          const double* corner, const double* mass, const unsigned char* fixed, double dt,
                          cudaStream_t stream) {
    move_nodes_kernel<<<blocks(nodes), THREADS, 0, stream>>>(nodes, x, v, half, start, list, corner, mass, fixed, dt);
    return cudaGetLastError();
}

extern "C" int update(int elements, double* vol, double* den, double* sie, double* pres, double* sspd, double* stress,
                      const unsigned* conn, const double* x, const double* half, const double* corner,
                      const double* grad, const double* mass, const unsigned* mat_id, const Material* materials,
                      double dt, cudaStream_t stream) {
    update_kernel<<<blocks(elements), THREADS, 0, stream>>>(elements, vol, den, sie, pres, sspd, stress, conn, x, half,
                                                            corner, grad, mass, mat_id, materials, dt);
    return cudaGetLastError();
}
