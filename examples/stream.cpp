// Scores a detector frame by frame, from boxes in memory.
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

#include <fruitmetrics/fruitmetrics.h>

using Dataset = std::unique_ptr<fm_dataset, decltype(&fm_dataset_free)>;
using Evaluator = std::unique_ptr<fm_evaluator, decltype(&fm_evaluator_free)>;
using Result = std::unique_ptr<fm_result, decltype(&fm_result_free)>;

struct Frame {
    int64_t id;
    std::vector<fm_box> labels, detections;
    std::vector<float> scores;
};

static fm_error err;

static void check(fm_status status)
{
    if (status != FM_OK)
        throw std::runtime_error(err.message);
}

static Dataset dataset_of(int64_t image, const std::vector<fm_box> &boxes, const float *scores)
{
    fm_arrays arrays;
    fm_arrays_init(&arrays, sizeof arrays);
    arrays.image_count = 1;
    arrays.image_ids = {&image, FM_INT64, false, {}};
    arrays.count = boxes.size();
    arrays.boxes = {boxes.data(), FM_FLOAT64, false, {}};
    arrays.layout = FM_LAYOUT_XYWH;
    arrays.scores = {scores, FM_FLOAT32, false, {}};

    Dataset dataset(fm_dataset_new(), fm_dataset_free);
    if (!dataset)
        throw std::bad_alloc();
    check(fm_dataset_add(nullptr, dataset.get(), &arrays, &err));
    check(fm_dataset_seal(nullptr, dataset.get(), &err));
    return dataset;
}

static Result score(const std::vector<Frame> &frames)
{
    fm_evaluator *made;
    check(fm_evaluator_new(nullptr, &made, &err));
    const Evaluator evaluator(made, fm_evaluator_free);
    for (const Frame &frame : frames) {
        const Dataset truth = dataset_of(frame.id, frame.labels, nullptr);
        const Dataset found = dataset_of(frame.id, frame.detections, frame.scores.data());
        check(fm_evaluator_add(nullptr, made, truth.get(), found.get(), FM_ADD_BATCH, &err));
    }
    fm_result *result;
    check(fm_evaluator_compute(nullptr, made, &result, &err));
    return {result, fm_result_free};
}

int main()
{
    try {
        const Result result = score({
            {1, {{10, 10, 20, 20}, {50, 50, 20, 20}}, {{11, 10, 20, 20}}, {0.9F}},
            {2, {{30, 40, 25, 25}}, {{30, 41, 25, 25}, {80, 10, 10, 10}}, {0.8F, 0.4F}},
        });
        const fm_summary &summary = *fm_result_summary(result.get());
        std::printf("AP50 %.4f, TP %g, FP %g, FN %g\n", summary.ap50, summary.pooled.tp,
                    summary.pooled.fp, summary.pooled.fn);
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
