#include <fruitmetrics/stats.h>

#include "stats/moments.h"

fm_count_errors fm_count_errors_of(const double *truth, const double *predicted, size_t count)
{
    double fruit = 0, signed_sum = 0, absolute_sum = 0, squared_sum = 0;
    double relative_sum = 0, with_fruit = 0;
    for (size_t i = 0; i < count; i++) {
        const double error = predicted[i] - truth[i];
        fruit += truth[i];
        signed_sum += error;
        absolute_sum += fabs(error);
        squared_sum += error * error;
        if (truth[i] > 0) {
            relative_sum += fabs(error) / truth[i];
            with_fruit++;
        }
    }

    const fm_moments moments = fm_moments_of(truth, predicted, count);
    return (fm_count_errors){
        .mae = fm_quotient(absolute_sum, moments.count),
        .rmse = sqrt(fm_quotient(squared_sum, moments.count)),
        .bias = fm_quotient(signed_sum, moments.count),
        .relative_bias = fm_quotient(signed_sum, fruit),
        .wape = fm_quotient(absolute_sum, fruit),
        .mape = fm_quotient(relative_sum, with_fruit),
        .r2 = 1 - fm_quotient(squared_sum, moments.xx),
        .pearson_r2 = fm_moments_r2(&moments),
        .slope = fm_moments_slope(&moments),
    };
}
