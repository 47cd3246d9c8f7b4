/* The IoU matrices of two images in one call: on the first GPU if it can be used, else on the CPU.
 */
#include <stdio.h>

#include <fruitmetrics/cuda.h>

enum { IMAGES = 2, PAIRS = 2 * 2 + 1 * 3 };

static const float detections[][4] = {{10, 10, 30, 30}, {52, 50, 72, 70}, {0, 0, 20, 10}};
static const float truths[][4] = {
    {10, 10, 30, 30}, {50, 50, 70, 70}, {0, 0, 20, 20}, {10, 0, 30, 10}, {80, 80, 90, 90}};
static const int64_t first_detection[IMAGES + 1] = {0, 2, 3};
static const int64_t first_truth[IMAGES + 1] = {0, 2, 5};

static void print_matrices(const float *iou)
{
    for (int image = 0; image < IMAGES; image++) {
        printf("image %d\n", image);
        for (int64_t row = first_detection[image]; row < first_detection[image + 1]; row++) {
            for (int64_t column = first_truth[image]; column < first_truth[image + 1]; column++)
                printf(" %.3f", (double)*iou++);
            printf("\n");
        }
    }
}

int main(void)
{
    const fm_batch batch = {
        .type = FM_FLOAT32,
        .a = {.values = detections, .count = 3, .layout = FM_LAYOUT_XYXY},
        .b = {.values = truths, .count = 5, .layout = FM_LAYOUT_XYXY},
        .images = IMAGES,
        .a_offsets = first_detection,
        .b_offsets = first_truth,
    };
    float iou[PAIRS];
    fm_error err;

    fm_status status = fm_cuda_iou_batch(NULL, 0, &batch, iou, &err);
    if (status == FM_ERROR_UNAVAILABLE) {
        fprintf(stderr, "using the CPU: %s\n", err.message);
        status = fm_iou_batch(NULL, &batch, iou, &err);
    }
    if (status != FM_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    print_matrices(iou);
    return 0;
}
