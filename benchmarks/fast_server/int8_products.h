// Batched matrix products on AVX-512 VNNI, with the weights repacked once as 8-bit blocks of 256.
#include <immintrin.h>
typedef struct { const void *key; uint8_t *q; float *s; } k8_weights;
static k8_weights k8_all[1024]; static int k8_count; static k8_weights *k8_now; static bool k8_fresh;
static int8_t *k8_a; static float *k8_as; static int32_t *k8_ac; static atomic_int k8_next;
static inline float k8_block(const float *x, int8_t *out, int32_t *sum) {
    __m512 m = _mm512_setzero_ps(); __m512i t = _mm512_setzero_si512();
    for (int i = 0; i < 256; i += 16) m = _mm512_max_ps(m, _mm512_abs_ps(_mm512_loadu_ps(x + i)));
    float d = _mm512_reduce_max_ps(m) / 127; __m512 inv = _mm512_set1_ps(d ? 1 / d : 0);
    for (int i = 0; i < 256; i += 16) {
        __m512i v = _mm512_cvtps_epi32(_mm512_mul_ps(_mm512_loadu_ps(x + i), inv));
        t = _mm512_add_epi32(t, v); _mm_storeu_si128((__m128i *)(out + i), _mm512_cvtsepi32_epi8(v));
    }
    *sum = _mm512_reduce_add_epi32(t); return d;
}
static inline __attribute__((always_inline)) void k8_tile(const int T, const uint8_t *w, const float *ws, int B, int m, float *out, int64_t ld) {
    __m512 f[6][4];
    for (int t = 0; t < T; t++) for (int j = 0; j < 4; j++) f[t][j] = _mm512_setzero_ps();
    for (int b = 0; b < B; b++) {
        __m512i c[6][4]; const int8_t *a = k8_a + ((int64_t)(m / 6) * B + b) * 6 * 256;
        _Pragma("GCC unroll 6") for (int t = 0; t < T; t++) _Pragma("GCC unroll 4") for (int j = 0; j < 4; j++) c[t][j] = _mm512_set1_epi32(k8_ac[(m + t) * B + b]);
        _Pragma("GCC unroll 1") for (int k = 0; k < 256; k += 4, w += 256) {
            __m512i v[4];
            _Pragma("GCC unroll 4") for (int j = 0; j < 4; j++) { v[j] = _mm512_load_si512(w + 64 * j); if (m == 0) _mm_prefetch(w + 64 * j + 4096, _MM_HINT_T0); }
            _Pragma("GCC unroll 6") for (int t = 0; t < T; t++) {
                __m512i x = _mm512_set1_epi32(*(const int32_t *)(a + t * 256 + k));
                _Pragma("GCC unroll 4") for (int j = 0; j < 4; j++) __asm__("vpdpbusd %2,%1,%0" : "+v"(c[t][j]) : "v"(v[j]), "v"(x));
            }
        }
        _Pragma("GCC unroll 6") for (int t = 0; t < T; t++) _Pragma("GCC unroll 4") for (int j = 0; j < 4; j++)
            f[t][j] = _mm512_fmadd_ps(_mm512_cvtepi32_ps(c[t][j]), _mm512_mul_ps(_mm512_loadu_ps(ws + b * 64 + 16 * j), _mm512_set1_ps(k8_as[(m + t) * B + b])), f[t][j]);
    }
    for (int t = 0; t < T; t++) for (int j = 0; j < 4; j++) _mm512_storeu_ps(out + (m + t) * ld + 16 * j, f[t][j]);
}
static bool k8_mul_mat(const struct ggml_compute_params *p, struct ggml_tensor *dst) {
    const struct ggml_tensor *W = dst->src[0], *A = dst->src[1];
    const int64_t K = W->ne[0], N = W->ne[1], M = ggml_nrows(A), B = K / 256;
    if (!ggml_is_quantized(W->type) || W->op != GGML_OP_NONE || W->ne[2] != 1 || K % 256 || K > 16384 || N % 64 || M < 3 || M > 1020
        || A->type != GGML_TYPE_F32 || !ggml_is_contiguous(A) || !ggml_is_contiguous(dst)) return false;
    if (p->ith == 0) {
        if (!k8_a) { k8_a = aligned_alloc(64, 1026 * 16384); k8_as = malloc(1026 * 64 * 4); k8_ac = malloc(1026 * 64 * 4); }
        int i = 0; while (i < k8_count && k8_all[i].key != W->data) i++;
        if ((k8_fresh = i == k8_count)) k8_all[k8_count++] = (k8_weights){W->data, aligned_alloc(64, N * K), malloc(N * B * 4)};
        k8_now = k8_all + i; k8_next = 0;
    }
    ggml_barrier(p->threadpool);
    k8_weights *w = k8_now; int32_t sum;
    if (k8_fresh) for (int64_t n = N * p->ith / p->nth; n < N * (p->ith + 1) / p->nth; n++) {
        float row[16384]; int8_t q[256];
        ggml_get_type_traits(W->type)->to_float((char *)W->data + n * W->nb[1], row, K);
        for (int b = 0; b < B; b++) {
            w->s[(n / 64 * B + b) * 64 + n % 64] = k8_block(row + b * 256, q, &sum);
            for (int k = 0; k < 256; k += 4) { uint32_t v; memcpy(&v, q + k, 4); v ^= 0x80808080u; memcpy(w->q + n / 64 * 64 * K + (b * 256 + k) * 64 + n % 64 * 4, &v, 4); }
        }
    }
    for (int64_t m = M * p->ith / p->nth; m < M * (p->ith + 1) / p->nth; m++) for (int b = 0; b < B; b++) {
        k8_as[m * B + b] = k8_block((float *)A->data + m * K + b * 256, k8_a + ((m / 6 * B + b) * 6 + m % 6) * 256, &sum);
        k8_ac[m * B + b] = -128 * sum;
    }
    ggml_barrier(p->threadpool);
    for (int n; (n = atomic_fetch_add(&k8_next, 1)) < N / 64;) for (int m = 0; m < M; m += 6) {
#define K8(T) case T: k8_tile(T, w->q + n * 64 * K, w->s + n * 64 * B, B, m, (float *)dst->data + n * 64, N); break;
        switch (MIN(6, M - m)) { K8(1) K8(2) K8(3) K8(4) K8(5) K8(6) }
    }
    return true;
}
