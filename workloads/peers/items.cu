// The peers of the nbody, kinetics, lookup and md5 rows: plain CUDA C++ with a thread for each item.

#include <cstdint>

namespace {

constexpr int THREADS = 256;

int blocks(int n) { return (n + THREADS - 1) / THREADS; }

namespace nbody {

template <bool EXACT>
__device__ inline void pull(float4& a, float4 p, float4 q) {
    float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z, r2 = dx * dx + dy * dy + dz * dz + 1e-4f;
    float inv = EXACT ? 1.0f / sqrtf(r2) : rsqrtf(r2), s = q.w * inv * inv * inv;
    a.x += s * dx;
    a.y += s * dy;
    a.z += s * dz;
}

__global__ void plain_kernel(float4* __restrict__ acc, const float4* __restrict__ pos, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 p = pos[i], a = {};
    for (int j = 0; j < n; j++) pull<true>(a, p, pos[j]);
    acc[i] = a;
}

// `n` is a multiple of THREADS.
__global__ void tiled_kernel(float4* __restrict__ acc, const float4* __restrict__ pos, int n) {
    __shared__ float4 tile[THREADS];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = pos[i], a = {};
    for (int start = 0; start < n; start += THREADS) {
        tile[threadIdx.x] = pos[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < THREADS; j++) pull<false>(a, p, tile[j]);
        __syncthreads();
    }
    acc[i] = a;
}

}  // namespace nbody

namespace kinetics {

constexpr int SPECIES = 20, REACTIONS = 100;

struct Arrhenius {
    double ln_factor, exponent, activation_temperature;
};

struct Reaction {
    Arrhenius forward, reverse;
    int reactants[2], products[2];
    bool third_body;
};

__constant__ Reaction MECHANISM[REACTIONS];

__device__ inline double rate_constant(const Arrhenius& k, double ln_t, double inverse_t) {
    return exp(k.ln_factor + k.exponent * ln_t - k.activation_temperature * inverse_t);
}

__global__ void kernel(double* __restrict__ out, const double* __restrict__ temperature,
                       const double* __restrict__ concentration, int cells) {
    int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells) return;
    double ln_t = log(temperature[cell]), inverse_t = 1 / temperature[cell];
    double c[SPECIES], net[SPECIES] = {}, total = 0;
#pragma unroll
    for (int s = 0; s < SPECIES; s++) {
        c[s] = concentration[s * cells + cell];
        total += c[s];
    }
    for (const Reaction& reaction : MECHANISM) {
        double forward = rate_constant(reaction.forward, ln_t, inverse_t);
        double reverse = rate_constant(reaction.reverse, ln_t, inverse_t);
        for (int k = 0; k < 2; k++) {
            forward *= c[reaction.reactants[k]];
            reverse *= c[reaction.products[k]];
        }
        double progress = forward - reverse;
        if (reaction.third_body) progress *= total;
        for (int k = 0; k < 2; k++) {
            net[reaction.reactants[k]] -= progress;
            net[reaction.products[k]] += progress;
        }
    }
#pragma unroll
    for (int s = 0; s < SPECIES; s++) out[s * cells + cell] = net[s];
}

}  // namespace kinetics

namespace lookup {

constexpr int CHANNELS = 5, MATERIALS = 12;

__constant__ const double SHARES[MATERIALS] = {0.140, 0.052, 0.275, 0.134, 0.154, 0.064,
                                               0.066, 0.055, 0.008, 0.015, 0.025, 0.012};

struct GridPoint {
    double energy, sections[CHANNELS];
};

// SplitMix64.
__device__ inline double uniform(int draw, uint64_t seed) {
    uint64_t bits = ((seed << 48) + draw + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return ((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

__device__ inline int pick_material(double roll) {
    double running = 0;
    for (int material = 0; material < MATERIALS; material++) {
        running += SHARES[material];
        if (roll < running) return material;
    }
    return MATERIALS - 1;
}

__device__ inline void microscopic(const GridPoint* __restrict__ grid, int points, double energy,
                                   double sections[CHANNELS]) {
    int low = 0, high = points - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (grid[middle].energy > energy)
            high = middle;
        else
            low = middle;
    }
    GridPoint below = grid[low], above = grid[high];
    if (energy <= below.energy) {
        for (int k = 0; k < CHANNELS; k++) sections[k] = below.sections[k];
    } else if (energy >= above.energy) {
        for (int k = 0; k < CHANNELS; k++) sections[k] = above.sections[k];
    } else {
        double fraction = (energy - below.energy) / (above.energy - below.energy);
        for (int k = 0; k < CHANNELS; k++)
            sections[k] = below.sections[k] + fraction * (above.sections[k] - below.sections[k]);
    }
}

__global__ void kernel(double* __restrict__ out, const GridPoint* __restrict__ grids, const int* __restrict__ counts,
                       const int* __restrict__ nuclides, const double* __restrict__ densities, int lookups, int points,
                       int most_nuclides, uint64_t seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= lookups) return;
    double energy = uniform(2 * i, seed), total[CHANNELS] = {}, sections[CHANNELS];
    int material = pick_material(uniform(2 * i + 1, seed));
    for (int j = 0; j < counts[material]; j++) {
        int at = material * most_nuclides + j;
        microscopic(grids + nuclides[at] * points, points, energy, sections);
        for (int k = 0; k < CHANNELS; k++) total[k] += densities[at] * sections[k];
    }
    for (int k = 0; k < CHANNELS; k++) out[CHANNELS * i + k] = total[k];
}

}  // namespace lookup

namespace md5 {

constexpr int KEY_LENGTH = 6;

__constant__ const uint32_t SINES[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

__constant__ const int SHIFTS[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

__device__ inline uint4 digest(const uint8_t* message, int length) {
    constexpr uint32_t START[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    uint32_t block[16] = {};
#pragma unroll
    for (int i = 0; i < length; i++) block[i / 4] |= uint32_t(message[i]) << 8 * (i % 4);
    block[length / 4] |= 0x80u << 8 * (length % 4);
    block[14] = 8 * length;

    uint32_t a = START[0], b = START[1], c = START[2], d = START[3];
#pragma unroll
    for (int i = 0; i < 64; i++) {
        uint32_t mixed;
        int word, shift = SHIFTS[i / 16][i % 4];
        switch (i / 16) {
            case 0: mixed = (b & c) | (~b & d), word = i; break;
            case 1: mixed = (d & b) | (~d & c), word = (5 * i + 1) % 16; break;
            case 2: mixed = b ^ c ^ d, word = (3 * i + 5) % 16; break;
            default: mixed = c ^ (b | ~d), word = 7 * i % 16;
        }
        uint32_t sum = a + mixed + SINES[i] + block[word];
        a = d;
        d = c;
        c = b;
        b += (sum << shift) | (sum >> (32 - shift));
    }
    return {a + START[0], b + START[1], c + START[2], d + START[3]};
}

__global__ void kernel(unsigned* found, int keys, uint4 target) {
    unsigned number = blockIdx.x * blockDim.x + threadIdx.x, rest = number;
    if (number >= keys) return;
    uint8_t key[KEY_LENGTH];
#pragma unroll
    for (int i = 0; i < KEY_LENGTH; i++) {
        key[i] = 'a' + rest % 26;
        rest /= 26;
    }
    uint4 words = digest(key, KEY_LENGTH);
    if (words.x == target.x && words.y == target.y && words.z == target.z && words.w == target.w)
        atomicMin(found, number);
}

}  // namespace md5

}  // namespace

extern "C" int accelerations(float4* acc, const float4* pos, int n, bool tiled, cudaStream_t stream) {
    (tiled ? nbody::tiled_kernel : nbody::plain_kernel)<<<blocks(n), THREADS, 0, stream>>>(acc, pos, n);
    return cudaGetLastError();
}

// `table` is on the host.
extern "C" int load_mechanism(const void* table, size_t bytes, cudaStream_t stream) {
    if (bytes != sizeof kinetics::MECHANISM) return cudaErrorInvalidValue;
    return cudaMemcpyToSymbolAsync(kinetics::MECHANISM, table, bytes, 0, cudaMemcpyHostToDevice, stream);
}

extern "C" int production_rates(double* out, const double* temperature, const double* concentration, int cells,
                                cudaStream_t stream) {
    kinetics::kernel<<<blocks(cells), THREADS, 0, stream>>>(out, temperature, concentration, cells);
    return cudaGetLastError();
}

extern "C" int look_up(double* out, const void* grids, const int* counts, const int* nuclides, const double* densities,
                       int lookups, int points, int most_nuclides, uint64_t seed, cudaStream_t stream) {
    lookup::kernel<<<blocks(lookups), THREADS, 0, stream>>>(out, (const lookup::GridPoint*)grids, counts, nuclides,
                                                            densities, lookups, points, most_nuclides, seed);
    return cudaGetLastError();
}

// `target` is on the host.
extern "C" int find_key(unsigned* found, int keys, const uint32_t target[4], cudaStream_t stream) {
    uint4 words = {target[0], target[1], target[2], target[3]};
    cudaMemsetAsync(found, 0xff, sizeof *found, stream);
    md5::kernel<<<blocks(keys), THREADS, 0, stream>>>(found, keys, words);
    return cudaGetLastError();
}
