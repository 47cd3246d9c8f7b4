/* Scores predictions against labels:  evaluate TRUTH PREDICTIONS */
#include <stdio.h>

#include <fruitmetrics/fruitmetrics.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s TRUTH PREDICTIONS\n", argv[0]);
        return 2;
    }

    fm_context *context = fm_context_new();
    fm_result *result;
    fm_error err;
    const fm_status status =
        fm_evaluate_files(context, argv[1], NULL, argv[2], NULL, NULL, &result, &err);
    for (size_t i = 0; i < fm_context_note_count(context); i++)
        fprintf(stderr, "note: %s\n", fm_context_note(context, i).message);
    fm_context_free(context);
    if (status != FM_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }

    const fm_summary *summary = fm_result_summary(result);
    printf("AP %.4f, recall %.3f [%.3f, %.3f]\n", summary->ap, summary->pooled.recall,
           summary->recall_ci.low, summary->recall_ci.high);
    fm_result_free(result);
    return 0;
}
