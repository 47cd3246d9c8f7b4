/* What only the stand-in can show: failures, a small device, and which calls were made. */
#include "base/memory.h"
#include "cuda/check.h"
#include "cuda/driver.h"

enum { LAUNCH_FAILED = 719 };

static const test_shape SHAPES[] = {{0, 3}, {90, 101}, {4, 0}, {1, 1}, {2, 700}, {30, 16}, {5, 0}};

static void check_nothing_is_held(void)
{
    CHECK(standin->live_allocations == 0 && standin->pushed_contexts == 0);
    CHECK(standin->live_modules == standin->retained_contexts);
}

typedef fm_status attempt_fn(void *data);

/* Fails the first driver call of an attempt, then the second, and so on until one has no failure.
 */
static void fail_each_call(attempt_fn *attempt, void *data, unsigned failure, fm_status want)
{
    const long held = standin->live_allocations;
    standin->failure = failure;
    for (long call = 1;; call++) {
        standin->failing_call = standin->calls + call;
        const fm_status status = attempt(data);
        const bool failed = standin->calls >= standin->failing_call;
        CHECK(status == (failed ? want : FM_OK));
        CHECK(standin->live_allocations == held && standin->pushed_contexts == 0);
        CHECK(standin->live_modules == standin->retained_contexts);
        if (!failed)
            break;
        CHECK(strstr(check_error.message, "CUDA cannot"));
    }
    standin->failing_call = 0;
}

static fm_status prepare_second_device(void *data)
{
    (void)data;
    return fm_cuda_prepare(1, &check_error);
}

static fm_status compute_from_host(void *data)
{
    const test_batch *made = data;
    void *got = fm_alloc_zeroed(made->out_bytes, 1);
    const fm_status status = fm_cuda_iou_batch(NULL, 1, &made->batch, got, &check_error);
    CHECK(status != FM_OK || equals_the_cpu(false, made, got));
    fm_free(got);
    return status;
}

static fm_status enqueue(void *data)
{
    const device_batch *sent = data;
    return fm_cuda_enqueue_iou(&sent->batch, &sent->output, &check_error);
}

static void check_failed_calls(void)
{
    test_batch made = test_batch_new(FM_FLOAT32, SHAPES, FM_LENGTH(SHAPES), 3);
    fail_each_call(prepare_second_device, NULL, FM_CUDA_ERROR_NO_BINARY_FOR_GPU,
                   FM_ERROR_UNAVAILABLE);
    fail_each_call(compute_from_host, &made, FM_CUDA_ERROR_OUT_OF_MEMORY, FM_ERROR_MEMORY);
    fail_each_call(compute_from_host, &made, LAUNCH_FAILED, FM_ERROR_DEVICE);

    device_batch sent = device_batch_new(&made, 0);
    fail_each_call(enqueue, &sent, LAUNCH_FAILED, FM_ERROR_DEVICE);
    device_batch_free(&sent);
    test_batch_free(&made);
}

static bool cancel_halfway(void *user, const char *stage, double done)
{
    (void)user, (void)stage;
    return done < 0.5;
}

/* The device holds the boxes, but only a part of the results. */
static void check_pieces(uint64_t seed)
{
    test_batch made =
        test_batch_new(seed % 2 ? FM_FLOAT32 : FM_FLOAT64, SHAPES, FM_LENGTH(SHAPES), seed);
    const size_t memory = standin->memory;
    const long launches = standin->launches;
    standin->memory = made.a_bytes + made.b_bytes + made.out_bytes / 4 + seed * 512;
    CHECK_OK(compute_from_host(&made));
    CHECK(standin->launches - launches > 4);

    fm_context *context = fm_context_new();
    void *got = fm_alloc(made.out_bytes, 1);
    fm_context_set_progress(context, cancel_halfway, NULL);
    CHECK(fm_cuda_iou_batch(context, 0, &made.batch, got, &check_error) == FM_CANCELLED);
    fm_free(got);
    fm_context_free(context);

    standin->memory = made.a_bytes;
    CHECK_FAILURE(compute_from_host(&made), FM_ERROR_MEMORY, "out of memory");
    standin->memory = memory;
    test_batch_free(&made);
}

static void check_enqueueing_is_one_launch(void)
{
    test_batch made = test_batch_new(FM_FLOAT64, SHAPES, FM_LENGTH(SHAPES), 0);
    device_batch sent = device_batch_new(&made, 0);
    const standin_controls before = *standin;
    sent.output.stream = &made;
    CHECK_OK(enqueue(&sent));
    CHECK(standin->launches == before.launches + 1 && standin->stream == &made);
    CHECK(standin->copies == before.copies && standin->allocations == before.allocations);

    sent.output.device = 1;
    CHECK_FAILURE(enqueue(&sent), FM_ERROR_ARGUMENT, "not in this device's memory");
    device_batch_free(&sent);
    test_batch_free(&made);
}

void check_faults(void)
{
    check_failed_calls();
    for (uint64_t seed = 0; seed < 8; seed++)
        check_pieces(seed);
    check_enqueueing_is_one_launch();
    CHECK_FAILURE(fm_cuda_prepare(STANDIN_DEVICES, &check_error), FM_ERROR_UNAVAILABLE,
                  "2 can be used");
    check_nothing_is_held();
}
