#include "base/list.h"

#include "base/sort.h"

bool fm_list_add(fm_list *list, fm_span text)
{
    const fm_list_item item = {list->bytes.count, text.length};
    return FM_EXTEND(list->bytes, text.at, text.length) && FM_PUSH(list->bytes, '\0') &&
           FM_PUSH(list->items, item);
}

/* The eight bytes from `offset` on, as a number that orders them. */
static uint64_t key_at(fm_span text, size_t offset)
{
    uint64_t key = 0;
    for (size_t i = offset; i < offset + sizeof key; i++)
        key = key << 8 | (i < text.length ? (unsigned char)text.at[i] : 0U);
    return key;
}

/* Sorts strings that agree up to `offset` by their next bytes, then each run of ties likewise. */
static bool sort_from(const fm_list *list, fm_sort_item *order, size_t count, size_t offset,
                      fm_sort_items *scratch)
{
    for (size_t i = 0; i < count; i++)
        order[i].key = key_at(fm_list_at(list, order[i].index), offset);
    bool ok = fm_sort(order, count, scratch);

    for (size_t first = 0, end; ok && first < count; first = end) {
        const uint64_t key = order[first].key;
        for (end = first + 1; end < count && order[end].key == key;)
            end++;
        if (end - first > 1 && key != 0)
            ok = sort_from(list, order + first, end - first, offset + sizeof key, scratch);
    }
    return ok;
}

bool fm_list_sort(fm_list *list)
{
    const size_t count = fm_list_count(list);
    fm_sort_item *order = fm_alloc(count, sizeof *order);
    fm_list_item *sorted = fm_alloc(count, sizeof *sorted);
    fm_sort_items scratch = {0};
    for (size_t i = 0; order && i < count; i++)
        order[i] = (fm_sort_item){.index = (uint32_t)i};

    const bool ok = order && sorted && sort_from(list, order, count, 0, &scratch);
    for (size_t i = 0; ok && i < count; i++)
        sorted[i] = list->items.at[order[i].index];
    if (ok && count > 0)
        memcpy(list->items.at, sorted, count * sizeof *sorted);
    fm_free(order);
    fm_free(sorted);
    fm_free(scratch.at);
    return ok;
}

void fm_list_keep(fm_list *list, fm_list_test *test, const void *data)
{
    if (!fm_list_narrow(list, test, data))
        list->items.count = 0;
}

bool fm_list_narrow(fm_list *list, fm_list_test *test, const void *data)
{
    size_t kept = 0;
    for (size_t i = 0; i < fm_list_count(list); i++) {
        if (test(fm_list_at(list, i), data))
            list->items.at[kept++] = list->items.at[i];
    }
    if (kept > 0)
        list->items.count = kept;
    return kept > 0;
}

void fm_list_release(fm_list *list)
{
    fm_free(list->bytes.at);
    fm_free(list->items.at);
    *list = (fm_list){0};
}
