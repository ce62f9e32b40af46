/* src/engine/ffi.rs relies on these numbers. If a struct in handfoot.h changes, change both files. */
#include "handfoot.h"

_Static_assert(HF_EVALUATOR_OFF == 14, "ffi::EVALUATOR_OFF must match");
_Static_assert(sizeof(hf_view) == 1568, "ffi::View must match hf_view");
_Static_assert(sizeof(hf_state) <= 2560, "ffi::State must have room for an hf_state");
_Static_assert(sizeof(hf_sampler) <= 3584, "ffi::Sampler must have room for an hf_sampler");
