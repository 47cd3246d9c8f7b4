/* A list of strings, empty when zeroed. */
#ifndef FM_BASE_LIST_H
#define FM_BASE_LIST_H

#include "base/memory.h"
#include "base/span.h"

typedef struct fm_list_item {
    size_t start, length;
} fm_list_item;

typedef struct fm_list {
    FM_VECTOR(char) bytes;
    FM_VECTOR(fm_list_item) items;
} fm_list;

typedef bool fm_list_test(fm_span text, const void *data);

/* These are false if memory is short. `text` may not be a part of the list. */
bool fm_list_add(fm_list *list, fm_span text);
bool fm_list_sort(fm_list *list); /* By bytes. */

/* Keeps the strings that pass. */
void fm_list_keep(fm_list *list, fm_list_test *test, const void *data);

/* The same if any passes; otherwise leaves the list alone and is false. */
bool fm_list_narrow(fm_list *list, fm_list_test *test, const void *data);

void fm_list_release(fm_list *list);

static inline size_t fm_list_count(const fm_list *list)
{
    return list->items.count;
}

/* The text is followed by a NUL. */
static inline fm_span fm_list_at(const fm_list *list, size_t index)
{
    const fm_list_item item = list->items.at[index];
    return (fm_span){list->bytes.at + item.start, item.length};
}

#endif
