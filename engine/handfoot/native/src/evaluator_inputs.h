/* The network's inputs. Changing any of them makes the stored weights useless: train them again. */
#ifndef HANDFOOT_EVALUATOR_INPUTS_H
#define HANDFOOT_EVALUATOR_INPUTS_H

#include "evaluator_position.h"

enum {
    HF_SETTING_INPUTS = 32, /* these depend on the rules alone */
    HF_CONTEXT_INPUTS = 48, /* these depend on the position's context alone */
    HF_RANK_INPUTS = 64,    /* for each natural rank */
    HF_GENERAL_INPUTS = 96,
    HF_INPUT_ONE = 32 /* an input is a byte, in which this number stands for 1.0 */
};

/* The network's two outputs become points and a chance of winning with the help of these figures. */
typedef struct {
    float points; /* a simple estimate of the round's margin, which the network corrects */
    float scale;  /* the points that an output of 1.0 stands for */
} hf_baseline;

/* Write the inputs that describe the rules. */
void hf_setting_inputs(const hf_rules *rules, uint8_t inputs[HF_SETTING_INPUTS]);

/* Write the context's inputs. Return the share of the unseen cards that our team can expect, in 256ths. */
int hf_context_inputs(const hf_context *context, uint8_t inputs[HF_CONTEXT_INPUTS]);

/* Write the inputs of one rank. `share` comes from hf_context_inputs. */
void hf_rank_inputs(const hf_position *position, int rank, int share, uint8_t inputs[HF_RANK_INPUTS]);

/* Write the inputs that describe the position as a whole. */
hf_baseline hf_general_inputs(const hf_position *position, uint8_t inputs[HF_GENERAL_INPUTS]);

#endif
