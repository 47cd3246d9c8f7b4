/* The stored form of an evaluator. The checksum is supplied, so that the checks behind it are met.
 */
#include <fruitmetrics/fruitmetrics.h>

#include "eval/evaluator.h"
#include "eval/state.h"
#include "eval/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_buffer bytes = {0};
    fm_buffer_append(&bytes, data, size);
    fm_wire_put(&bytes, fm_state_checksum(data, size), sizeof(uint64_t));

    fm_evaluator *evaluator;
    if (fm_evaluator_deserialize(bytes.at, bytes.length, &evaluator, NULL) == FM_OK) {
        const fm_eval_options *options = &evaluator->setup.owned.options;
        fm_result *result = NULL;
        if (!options->manifest && !options->group_by) /* Those are read by others' parsers. */
            fm_evaluator_compute(NULL, evaluator, &result, NULL);
        fm_result_free(result);
        fm_evaluator_free(evaluator);
    }
    fm_buffer_release(&bytes);
    return 0;
}
