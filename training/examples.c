/* Writing training examples. */
#include "examples.h"

#include <stddef.h>

example *add_example(example_buffer *buffer, const hf_position *position) {
    if (buffer->count == buffer->capacity) {
        return NULL;
    }
    const hf_context *context = &position->context;
    example *added = &buffer->examples[buffer->count++];
    hf_setting_inputs(&context->rules, added->settings);
    int share = hf_context_inputs(context, added->context);
    for (int rank = 0; rank < HF_RANKS; rank++) {
        hf_rank_inputs(position, rank, share, added->ranks[rank]);
    }
    added->baseline = hf_general_inputs(position, added->general);
    added->unit = (float)context->unit;
    added->lead = (float)context->lead;
    added->rounds_left = (float)context->rounds_left;
    return added;
}

void finish_round(example_buffer *buffer, int32_t first, const hf_state *state) {
    buffer->rounds++;
    for (int32_t i = first; i < buffer->count; i++) {
        buffer->examples[i].round_margin = (float)(hf_score(state, 0) - hf_score(state, 1));
    }
}
