#include "kernel/search.h"

#define BITS_4(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)

/* From a table, because SSE2 cannot shift each element by its own amount. */
static const uint32_t BIT[FM_NODE_WIDTH] = {BITS_4(0),  BITS_4(4),  BITS_4(8),  BITS_4(12),
                                            BITS_4(16), BITS_4(20), BITS_4(24), BITS_4(28)};

/* A bit for each place of the node that the probe meets. */
static inline uint32_t meet(const fm_node *node, fm_bounds probe, uint32_t kind_mask)
{
    uint32_t met = 0;
    for (size_t i = 0; i < FM_NODE_WIDTH; i++) {
        const int meets = (node->left[i] <= probe.right) & (node->right[i] >= probe.left) &
                          (node->top[i] <= probe.bottom) & (node->bottom[i] >= probe.top) &
                          (((node->kind[i] ^ probe.kind) & kind_mask) == 0);
        met |= BIT[i] & (uint32_t)-meets;
    }
    return met;
}

static inline fm_meeting *search_leaf(const fm_tree *tree, const fm_node *leaf, fm_bounds probe,
                                      uint32_t number, fm_meeting *out)
{
    for (uint32_t met = meet(leaf, probe, tree->kind_mask); met; met &= met - 1)
        *out++ = (fm_meeting){number, leaf->child[__builtin_ctz(met)]};
    return out;
}

static fm_meeting *search_branch(const fm_tree *tree, const fm_node *branch, const fm_bounds *probe,
                                 uint32_t number, fm_meeting *out)
{
    for (uint32_t met = meet(branch, *probe, 0); met; met &= met - 1) {
        const uint32_t child = branch->child[__builtin_ctz(met)];
        out = child < tree->leaves ? search_leaf(tree, &tree->nodes[child], *probe, number, out)
                                   : search_branch(tree, &tree->nodes[child], probe, number, out);
    }
    return out;
}

static size_t search(const fm_tree *shared_tree, const fm_bounds *probes, size_t count,
                     size_t *next, size_t enough, fm_meeting *meetings)
{
    const fm_tree tree = *shared_tree; /* A copy, which writing the meetings cannot alias. */
    fm_meeting *out = meetings;
    uint32_t i = (uint32_t)*next;
    for (; i < count && (size_t)(out - meetings) < enough; i++) {
        for (uint32_t root = tree.first_root; root < tree.count; root++) {
            out = root < tree.leaves
                      ? search_leaf(&tree, &tree.nodes[root], probes[i], i, out)
                      : search_branch(shared_tree, &tree.nodes[root], &probes[i], i, out);
        }
    }
    *next = i;
    return (size_t)(out - meetings);
}

const fm_search_kernels FM_KERNEL(search) = {search};
