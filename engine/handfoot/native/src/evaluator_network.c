/* Running the network.
 *
 * A layer adds one row of weights for each input that is not zero, in the order of the inputs. Each unit has
 * its own lane of a vector, so the order of its additions does not depend on the width of the processor's
 * vectors, and every machine gets the same bits. For the same reason there is no fused multiply-add, and no
 * library function other than the square root, which IEEE 754 defines exactly.
 */
#include "evaluator_network.h"

#include <string.h>

#include "internal.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

enum { LANES = 8 };

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t integers __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

static const float INPUT_SCALE = 1.0F / HF_INPUT_ONE;
static const float RANK_SUM_SCALE = 0.25F;

/* The two steps that have their own code for AVX2. Each returns a mask with a bit for each entry. */
typedef struct {
    uint64_t (*nonzero_floats)(const float *values, int count);                 /* a multiple of 8 */
    uint64_t (*different_bytes)(const uint8_t *a, const uint8_t *b, int count); /* a multiple of 16 */
} instruction_set;

/* ---- Layers ---- */

static const uint8_t NO_INPUTS[HF_GENERAL_INPUTS];

INLINE void copy(floats *to, const void *from, int units) {
    UNROLLED for (int i = 0; i < units / LANES; i++) { to[i] = ((const floats *)from)[i]; }
}

INLINE void add_row(floats *sums, const float *row, float factor, int units) {
    UNROLLED for (int i = 0; i < units / LANES; i++) { sums[i] += ((const floats *)row)[i] * factor; }
}

/* Add the effect of changing some inputs from `before` to `after`. */
INLINE void add_inputs(instruction_set set, floats *sums, const void *rows, const uint8_t *before,
                       const uint8_t *after, int inputs, int units) {
    for (int first = 0; first < inputs; first += 64) {
        uint64_t changed = set.different_bytes(before + first, after + first, hf_min(inputs - first, 64));
        for (; changed; changed &= changed - 1) {
            long i = first + hf_lowest(changed);
            add_row(sums, (const float *)rows + i * units, (float)(after[i] - before[i]) * INPUT_SCALE,
                    units);
        }
    }
}

/* Add the effect of up to 64 units of the layer before. */
INLINE void add_units(instruction_set set, floats *sums, const void *rows, const float *values, int count,
                      int units) {
    for (uint64_t active = set.nonzero_floats(values, count); active; active &= active - 1) {
        long i = hf_lowest(active);
        add_row(sums, (const float *)rows + i * units, values[i], units);
    }
}

/* Write the sums with negative ones set to zero. */
INLINE void rectify(float *to, const floats *sums, int units) {
    UNROLLED for (int i = 0; i < units / LANES; i++) {
        integers bits = (integers)sums[i];
        ((integers *)to)[i] = bits & ~(bits >> 31);
    }
}

INLINE float output(const hf_weights *weights, int number, const float *units) {
    floats sum = {0};
    UNROLLED for (int i = 0; i < (HF_FIRST_UNITS + HF_SECOND_UNITS) / LANES; i++) {
        sum += ((const floats *)weights->output_weights[number])[i] * ((const floats *)units)[i];
    }
    return ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7])) +
           weights->output_bias[number];
}

/* ---- From outputs to a chance of winning ---- */

/* Return the chance that a roughly normal margin is above zero, by the logistic approximation. */
static inline float chance_above_zero(float mean, float variance) {
    float logit = 1.7F * mean / __builtin_sqrtf(variance);
    float odds = 1 + __builtin_fabsf(logit) / 256; /* its 256th power is close to exp(|logit|) */
    odds = odds < 1.25F ? odds : 1.25F;
    UNROLLED for (int i = 0; i < 8; i++) { odds *= odds; }
    return (logit < 0 ? 1 : odds) / (1 + odds);
}

float hf_round_variance(const hf_network *network, const hf_rules *rules) {
    const hf_weights *weights = &network->weights;
    uint8_t inputs[HF_SETTING_INPUTS];
    floats sums[HF_ROUND_UNITS / LANES];
    float units[HF_ROUND_UNITS];
    hf_setting_inputs(rules, inputs);
    copy(sums, weights->round_bias, HF_ROUND_UNITS);
    for (int i = 0; i < HF_SETTING_INPUTS; i++) {
        add_row(sums, weights->round_from_settings[i], (float)inputs[i] * INPUT_SCALE, HF_ROUND_UNITS);
    }
    rectify(units, sums, HF_ROUND_UNITS);
    float steps = 3 + weights->deviation_bias;
    for (int i = 0; i < HF_ROUND_UNITS; i++) {
        steps += weights->deviation_weights[i] * units[i];
    }
    float deviation = (float)hf_unit_of(rules) * steps;
    return deviation * deviation + 100;
}

float hf_win_between_rounds(const hf_network *network, const hf_rules *rules, int rounds_left, double lead) {
    if (rounds_left <= 0) {
        return lead > 0 ? 1 : lead < 0 ? 0 : 0.5F;
    }
    return chance_above_zero((float)lead, hf_round_variance(network, rules) * (float)rounds_left);
}

/* The first output corrects the baseline. The second gives the deviation of the round's margin from here. */
INLINE hf_value to_value(const hf_cache *cache, const hf_context *context, hf_baseline baseline,
                         const float *units) {
    const hf_weights *weights = &cache->network->weights;
    float points = baseline.points + baseline.scale * output(weights, 0, units);
    float deviation = baseline.scale * (2 + output(weights, 1, units));
    float variance = deviation * deviation + 100 + cache->round_variance * (float)context->rounds_left;
    return (hf_value){points, chance_above_zero((float)context->lead + points, variance)};
}

/* ---- The whole network ---- */

INLINE void start_settings(instruction_set set, hf_cache *cache, const hf_rules *rules) {
    const hf_weights *weights = &cache->network->weights;
    uint8_t inputs[HF_SETTING_INPUTS];
    floats sums[HF_FIRST_UNITS / LANES];
    hf_setting_inputs(rules, inputs);
    copy(sums, weights->rank_bias, HF_RANK_UNITS);
    add_inputs(set, sums, weights->rank_from_settings, NO_INPUTS, inputs, HF_SETTING_INPUTS, HF_RANK_UNITS);
    copy((floats *)cache->rank_of_settings, sums, HF_RANK_UNITS);
    copy(sums, weights->first_bias, HF_FIRST_UNITS);
    add_inputs(set, sums, weights->first_from_settings, NO_INPUTS, inputs, HF_SETTING_INPUTS, HF_FIRST_UNITS);
    copy((floats *)cache->first_of_settings, sums, HF_FIRST_UNITS);
    cache->round_variance = hf_round_variance(cache->network, rules);
}

/* Fill the cache with a context, and with zeros for all other inputs and for the ranks' units. */
INLINE void start_context(instruction_set set, hf_cache *cache, const hf_context *context) {
    const hf_weights *weights = &cache->network->weights;
    uint8_t inputs[HF_CONTEXT_INPUTS];
    floats sums[HF_FIRST_UNITS / LANES];
    if (!cache->is_filled || memcmp(&cache->position.context.rules, &context->rules, sizeof(hf_rules)) != 0) {
        start_settings(set, cache, &context->rules);
    }
    cache->share = hf_context_inputs(context, inputs);
    copy(sums, cache->rank_of_settings, HF_RANK_UNITS);
    add_inputs(set, sums, weights->rank_from_context, NO_INPUTS, inputs, HF_CONTEXT_INPUTS, HF_RANK_UNITS);
    copy((floats *)cache->rank_start, sums, HF_RANK_UNITS);
    copy(sums, cache->first_of_settings, HF_FIRST_UNITS);
    add_inputs(set, sums, weights->first_from_context, NO_INPUTS, inputs, HF_CONTEXT_INPUTS, HF_FIRST_UNITS);
    copy((floats *)cache->first, sums, HF_FIRST_UNITS);
    memset(cache->general, 0, sizeof cache->general);
    memset(cache->rank_units, 0, sizeof cache->rank_units);
    cache->is_filled = true;
}

INLINE unsigned changed_ranks(instruction_set set, const hf_position *a, const hf_position *b) {
    uint64_t changed = set.different_bytes(a->hand, b->hand, 16) | set.different_bytes(a->pile, b->pile, 16) |
                       set.different_bytes(a->unseen, b->unseen, 16) |
                       set.different_bytes(a->discarded, b->discarded, 16) |
                       set.different_bytes(a->ours.size, b->ours.size, 16) |
                       set.different_bytes(a->ours.wilds, b->ours.wilds, 16);
    if (a->top != b->top) {
        changed |= (1U << (a->top + 1) | 1U << (b->top + 1)) >> 1;
    }
    return changed & HF_ALL_RANKS;
}

/* Write how the sum of the ranks' units differs from the cache's. */
INLINE void run_ranks(instruction_set set, hf_cache *cache, const hf_position *position, unsigned ranks,
                      bool keep, floats *change) {
    UNROLLED for (int i = 0; i < HF_RANK_UNITS / LANES; i++) { change[i] = (floats){0}; }
    for (; ranks; ranks &= ranks - 1) {
        int rank = hf_lowest(ranks);
        uint8_t inputs[HF_RANK_INPUTS];
        floats sums[HF_RANK_UNITS / LANES];
        floats *kept = (floats *)cache->rank_units[rank];
        hf_rank_inputs(position, rank, cache->share, inputs);
        copy(sums, cache->rank_start, HF_RANK_UNITS);
        add_inputs(set, sums, cache->network->weights.rank_from_rank, NO_INPUTS, inputs, HF_RANK_INPUTS,
                   HF_RANK_UNITS);
        rectify((float *)sums, sums, HF_RANK_UNITS);
        UNROLLED for (int i = 0; i < HF_RANK_UNITS / LANES; i++) {
            change[i] += (sums[i] - kept[i]) * RANK_SUM_SCALE;
        }
        if (keep) {
            copy(kept, sums, HF_RANK_UNITS);
        }
    }
}

INLINE hf_value run(instruction_set set, hf_cache *cache, const hf_position *position, bool keep) {
    const hf_weights *weights = &cache->network->weights;
    unsigned ranks = HF_ALL_RANKS;
    if (cache->is_filled && !memcmp(&cache->position.context, &position->context, sizeof(hf_context))) {
        ranks = changed_ranks(set, &cache->position, position);
    } else {
        start_context(set, cache, &position->context);
        keep = true;
    }
    uint8_t general[HF_GENERAL_INPUTS];
    hf_baseline baseline = hf_general_inputs(position, general);
    floats change[HF_RANK_UNITS / LANES];
    run_ranks(set, cache, position, ranks, keep, change);

    floats first[HF_FIRST_UNITS / LANES];
    copy(first, cache->first, HF_FIRST_UNITS);
    add_inputs(set, first, weights->first_from_general, cache->general, general, HF_GENERAL_INPUTS,
               HF_FIRST_UNITS);
    add_units(set, first, weights->first_from_ranks, (const float *)change, HF_RANK_UNITS, HF_FIRST_UNITS);
    if (keep) {
        copy((floats *)cache->first, first, HF_FIRST_UNITS);
        memcpy(cache->general, general, sizeof general);
        cache->position = *position;
    }

    float units[HF_FIRST_UNITS + HF_SECOND_UNITS];
    floats second[HF_SECOND_UNITS / LANES];
    rectify(units, first, HF_FIRST_UNITS);
    copy(second, weights->second_bias, HF_SECOND_UNITS);
    add_units(set, second, weights->second_from_first, units, 64, HF_SECOND_UNITS);
    add_units(set, second, weights->second_from_first[64], units + 64, HF_FIRST_UNITS - 64, HF_SECOND_UNITS);
    rectify(units + HF_FIRST_UNITS, second, HF_SECOND_UNITS);
    return to_value(cache, &position->context, baseline, units);
}

/* ---- Instruction sets ---- */

static inline uint64_t nonzero_floats(const float *values, int count) {
    uint64_t mask = 0;
    for (int i = 0; i < count; i++) {
        mask |= (uint64_t)(values[i] != 0) << i;
    }
    return mask;
}

static inline uint64_t different_bytes(const uint8_t *a, const uint8_t *b, int count) {
    uint64_t mask = 0;
    for (int i = 0; i < count; i++) {
        mask |= (uint64_t)(a[i] != b[i]) << i;
    }
    return mask;
}

static hf_value run_portable(hf_cache *cache, const hf_position *position, bool keep) {
    return run((instruction_set){nonzero_floats, different_bytes}, cache, position, keep);
}

#ifdef __x86_64__

#define AVX2 __attribute__((target("avx2")))

AVX2 static inline uint64_t nonzero_floats_avx2(const float *values, int count) {
    uint64_t mask = 0;
    UNROLLED for (int i = 0; i < count; i += LANES) {
        __m256 nonzero = _mm256_cmp_ps(_mm256_loadu_ps(values + i), _mm256_setzero_ps(), _CMP_NEQ_UQ);
        mask |= (uint64_t)_mm256_movemask_ps(nonzero) << i;
    }
    return mask;
}

AVX2 static inline uint64_t different_bytes_avx2(const uint8_t *a, const uint8_t *b, int count) {
    uint64_t mask = 0;
    UNROLLED for (int i = 0; i < count; i += 16) {
        __m128i equal =
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(a + i)), _mm_loadu_si128((const void *)(b + i)));
        mask |= (uint64_t)(_mm_movemask_epi8(equal) ^ 0xFFFF) << i;
    }
    return mask;
}

AVX2 static hf_value run_avx2(hf_cache *cache, const hf_position *position, bool keep) {
    return run((instruction_set){nonzero_floats_avx2, different_bytes_avx2}, cache, position, keep);
}

__attribute__((target("xsave"))) bool hf_has_avx2(void) {
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    bool saves_registers = __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE && (_xgetbv(0) & 6) == 6;
    return saves_registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}

#else

#define run_avx2 run_portable

bool hf_has_avx2(void) { return false; }

#endif

int32_t hf_network_size(void) { return sizeof(hf_network); }

void hf_cache_init(hf_cache *cache, const hf_network *network) {
    cache->network = network;
    cache->is_filled = false;
}

hf_value hf_evaluate_and_keep(hf_cache *cache, const hf_position *position) {
    return (cache->network->use_avx2 ? run_avx2 : run_portable)(cache, position, true);
}

hf_value hf_evaluate(hf_cache *cache, const hf_position *position) {
    return (cache->network->use_avx2 ? run_avx2 : run_portable)(cache, position, false);
}
