/* The matrix kernels. Their cost is that of writing the result, so they are built round the stores.
 *
 * A thread fills a cell: FM_CUDA_CELL_ROWS rows of as many columns as one store holds. It keeps the
 * columns' boxes in registers, and the row's box is one load that its whole warp shares. Adjacent
 * threads take adjacent cells, so a warp writes a row's numbers without gaps.
 *
 * Work is dealt by output, not by image. Each warp takes an equal share of the batch's numbers, and
 * from every image in that share the same part of its cells. One huge image and thousands of small
 * ones therefore load the device alike, with no table of tiles to build or copy.
 *
 * Threads never talk to each other, which lets the tests run this file on the CPU one by one.
 */
#include "cuda/kernels.h"

namespace
{

template <typename Real> struct formulas;

template <> struct formulas<double> {
    using box = fm_box;
    static __device__ box read(const double *values, fm_box_layout layout)
    {
        return fm_box_read(values, layout);
    }
    static __device__ double apply(fm_measure measure, box a, box b, bool crowd)
    {
        return fm_pair_measure(measure, a, b, crowd);
    }
};

template <> struct formulas<float> {
    using box = fm_boxf;
    static __device__ box read(const float *values, fm_box_layout layout)
    {
        return fm_box_readf(values, layout);
    }
    static __device__ float apply(fm_measure measure, box a, box b, bool crowd)
    {
        return fm_pair_measuref(measure, a, b, crowd);
    }
};

/* One row of a cell, aligned so that assigning it is a single store. */
template <typename Real> struct alignas(FM_CUDA_STORE_BYTES) cell_row {
    static constexpr unsigned WIDTH = FM_CUDA_STORE_BYTES / sizeof(Real);
    Real at[WIDTH];
};

template <typename Real> struct matrix {
    size_t first_row, rows, first_column, columns;
    size_t cells_across;
    Real *out;
};

__device__ size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

__device__ size_t pieces(size_t count, size_t piece)
{
    return (count + piece - 1) / piece;
}

template <typename Real> __device__ const Real *row_of(const fm_boxes &boxes, size_t index)
{
    return static_cast<const Real *>(boxes.values) + index * fm_boxes_stride(boxes);
}

/* Where rows are aligned (`wide`), a cell's columns are adjacent and go out in one store. Elsewhere
 * they are spread across the row, so that each narrow store of a warp still has no gaps. */
template <fm_measure measure, typename Real, bool wide>
__device__ void fill_cell(const fm_batch &batch, const matrix<Real> &m, size_t cell)
{
    constexpr unsigned WIDTH = cell_row<Real>::WIDTH;
    const size_t top = cell / m.cells_across * FM_CUDA_CELL_ROWS;
    const size_t left = cell % m.cells_across * (wide ? WIDTH : 1);
    const size_t step = wide ? 1 : m.cells_across;

    typename formulas<Real>::box b[WIDTH];
    bool crowd[WIDTH];
#pragma unroll
    for (unsigned i = 0; i < WIDTH; i++) {
        const size_t column = m.first_column + least(left + i * step, m.columns - 1);
        b[i] = formulas<Real>::read(row_of<Real>(batch.b, column), batch.b.layout);
        crowd[i] = measure == FM_MEASURE_IOU && batch.crowd && batch.crowd[column];
    }

    const Real *values = row_of<Real>(batch.a, m.first_row + top);
    Real *out = m.out + top * m.columns + left;
    for (unsigned rows = (unsigned)least(m.rows - top, FM_CUDA_CELL_ROWS); rows > 0; rows--) {
        const auto a = formulas<Real>::read(values, batch.a.layout);
        cell_row<Real> results;
#pragma unroll
        for (unsigned i = 0; i < WIDTH; i++) {
            results.at[i] = formulas<Real>::apply(measure, a, b[i], crowd[i]);
            if (!wide && left + i * step < m.columns)
                out[i * step] = results.at[i];
        }
        if (wide)
            *reinterpret_cast<cell_row<Real> *>(out) = results;
        values += fm_boxes_stride(batch.a);
        out += m.columns;
    }
}

/* Fills the cells that stand for the numbers `from` up to `to` of one matrix. Cell c stands for the
 * number c * weight, so the shares of a matrix take each of its cells exactly once. */
template <fm_measure measure, typename Real>
__device__ void fill_part(const fm_batch &batch, const matrix<Real> &m, size_t from, size_t to)
{
    const size_t cells = pieces(m.rows, FM_CUDA_CELL_ROWS) * m.cells_across;
    const size_t weight = m.rows * m.columns / cells;
    const size_t end = least(pieces(to, weight), cells);
    const bool wide = m.columns % cell_row<Real>::WIDTH == 0 &&
                      reinterpret_cast<uintptr_t>(m.out) % FM_CUDA_STORE_BYTES == 0;

    const unsigned lane = threadIdx.x % FM_CUDA_WARP;
    for (size_t cell = pieces(from, weight) + lane; cell < end; cell += FM_CUDA_WARP) {
        if (wide)
            fill_cell<measure, Real, true>(batch, m, cell);
        else
            fill_cell<measure, Real, false>(batch, m, cell);
    }
}

/* `image` may be one past the last. */
__device__ size_t start_of(const fm_cuda_job &job, size_t image)
{
    return job.batch.a_offsets ? (size_t)job.starts[image] : image * job.pairs;
}

/* The last image that starts at or before this number. */
__device__ size_t image_of(const fm_cuda_job &job, size_t pair)
{
    size_t low = 0, high = fm_batch_images(&job.batch);
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (start_of(job, middle) <= pair)
            low = middle;
        else
            high = middle;
    }
    return low;
}

template <typename Real> __device__ matrix<Real> matrix_of(const fm_cuda_job &job, size_t image)
{
    matrix<Real> m;
    m.first_row = fm_batch_first_row(&job.batch, image);
    m.rows = fm_batch_rows(&job.batch, image);
    m.first_column = fm_batch_first_column(&job.batch, image);
    m.columns = fm_batch_columns(&job.batch, image);
    m.cells_across = pieces(m.columns, cell_row<Real>::WIDTH);
    m.out = static_cast<Real *>(job.out) + start_of(job, image);
    return m;
}

template <fm_measure measure, typename Real> __device__ void fill_share(const fm_cuda_job &job)
{
    const size_t warp = ((size_t)blockIdx.x * FM_CUDA_BLOCK + threadIdx.x) / FM_CUDA_WARP;
    const size_t from = warp * job.share;
    const size_t to = least(from + job.share, job.pairs);
    if (from >= to)
        return;

    const size_t images = fm_batch_images(&job.batch);
    for (size_t image = image_of(job, from); image < images; image++) {
        const size_t start = start_of(job, image);
        if (start >= to)
            break;
        const matrix<Real> m = matrix_of<Real>(job, image);
        if (m.rows > 0 && m.columns > 0)
            fill_part<measure>(job.batch, m, from > start ? from - start : 0, to - start);
    }
}

} // namespace

#define X(symbol, measure, type, Real)                                                  \
    extern "C" __global__ void __launch_bounds__(FM_CUDA_BLOCK) symbol(fm_cuda_job job) \
    {                                                                                   \
        fill_share<measure, Real>(job);                                                 \
    }
FM_CUDA_KERNELS(X)
#undef X
