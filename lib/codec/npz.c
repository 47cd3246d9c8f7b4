#include "codec/npz.h"

#include <minizip/unzip.h>

#include "base/memory.h"

enum { MOST_NAME_BYTES = 1024, MOST_READ_BYTES = 1 << 30, MOST_LISTED_BYTES = 200 };

struct fm_npz {
    const fm_source *source;
    uint64_t offset;
    unzFile zip;
};

bool fm_is_npz(fm_span head)
{
    enum { NAME_LENGTH_OFFSET = 26, NAME_OFFSET = 30 };
    if (head.length < NAME_OFFSET || !fm_span_starts_with(head, "PK\3\4"))
        return false;
    const uint8_t *length = (const uint8_t *)head.at + NAME_LENGTH_OFFSET;
    const fm_span name = {head.at + NAME_OFFSET, length[0] + length[1] * 256u};
    return name.length <= head.length - NAME_OFFSET && fm_span_is(fm_path_extension(name), "npy");
}

/* ---- minizip reads the source through these */

static void *on_open(void *npz, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return npz;
}

static uLong on_read(void *opaque, void *stream, void *bytes, uLong size)
{
    (void)stream;
    fm_npz *npz = opaque;
    if (fm_source_read(npz->source, npz->offset, bytes, size, NULL) != FM_OK)
        return 0;
    npz->offset += size;
    return size;
}

static ZPOS64_T on_tell(void *npz, void *stream)
{
    (void)stream;
    return ((fm_npz *)npz)->offset;
}

static long on_seek(void *opaque, void *stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    fm_npz *npz = opaque;
    if (origin != ZLIB_FILEFUNC_SEEK_SET)
        offset += origin == ZLIB_FILEFUNC_SEEK_END ? npz->source->size : npz->offset;
    npz->offset = offset;
    return 0;
}

static int on_close(void *npz, void *stream)
{
    (void)npz;
    (void)stream;
    return 0;
}

/* minizip takes a short read for the end of the file unless this says otherwise. */
static int on_test_error(void *npz, void *stream)
{
    (void)npz;
    (void)stream;
    return 1;
}

/* ---- Members */

static fm_status refuse_damaged(const fm_npz *npz, fm_error *err)
{
    return fm_refuse(err, ((fm_place){npz->source->name, 0}),
                     "the .npz is damaged or cut short; save or copy it again");
}

typedef struct member_search {
    size_t matches;
    unz64_file_pos position;
    uint64_t size;
    fm_buffer names; /* Of the first arrays, for a message. */
} member_search;

static bool search_members(unzFile zip, const char *wanted, member_search *search)
{
    int step = unzGoToFirstFile(zip);
    for (; step == UNZ_OK; step = unzGoToNextFile(zip)) {
        char path[MOST_NAME_BYTES + 1] = "";
        unz_file_info64 facts;
        if (unzGetCurrentFileInfo64(zip, &facts, path, MOST_NAME_BYTES, NULL, 0, NULL, 0) != UNZ_OK)
            return false;
        if (!fm_span_is(fm_path_extension(fm_span_of(path)), "npy"))
            continue;

        const fm_span name = fm_path_without_extension(fm_span_of(path));
        if (search->names.length < MOST_LISTED_BYTES)
            fm_buffer_printf(&search->names, "%s%.*s", search->names.length ? ", " : "",
                             FM_QUOTE(name));
        if (!wanted || fm_span_is(name, wanted)) {
            search->matches++;
            search->size = facts.uncompressed_size;
            unzGetFilePos64(zip, &search->position);
        }
    }
    return step == UNZ_END_OF_LIST_OF_FILE;
}

static fm_status open_member(const fm_context *context, fm_npz *npz, const char *member,
                             member_search *search, fm_error *err)
{
    const fm_place place = {npz->source->name, 0};
    if (!npz->zip || !search_members(npz->zip, member, search))
        return refuse_damaged(npz, err);
    if (search->matches == 0 && member)
        return fm_refuse(err, place, "no array is called \"%s\"; give --array one of: %s", member,
                         fm_buffer_text(&search->names));
    if (search->matches != 1)
        return fm_refuse(err, place, "the file holds %zu arrays (%s); name one with --array",
                         search->matches, fm_buffer_text(&search->names));

    FM_TRY(fm_context_check_limit(context, FM_LIMIT_INFLATED_BYTES, search->size, place, err));
    if (unzGoToFilePos64(npz->zip, &search->position) != UNZ_OK ||
        unzOpenCurrentFile(npz->zip) != UNZ_OK)
        return refuse_damaged(npz, err);
    return FM_OK;
}

fm_status fm_npz_open(const fm_context *context, const fm_source *source, const char *member,
                      fm_npz **npz, uint64_t *size, fm_error *err)
{
    fm_npz *opened = fm_alloc_zeroed(1, sizeof *opened);
    if (!opened)
        return fm_fail_memory(err);
    zlib_filefunc64_def calls = {.zopen64_file = on_open,
                                 .zread_file = on_read,
                                 .ztell64_file = on_tell,
                                 .zseek64_file = on_seek,
                                 .zclose_file = on_close,
                                 .zerror_file = on_test_error,
                                 .opaque = opened};
    opened->source = source;
    opened->zip = unzOpen2_64("", &calls);

    member_search search = {0};
    const fm_status status = open_member(context, opened, member, &search, err);
    fm_buffer_release(&search.names);
    if (status != FM_OK) {
        fm_npz_close(opened);
        return status;
    }
    *npz = opened;
    *size = search.size;
    return FM_OK;
}

fm_status fm_npz_read(fm_npz *npz, void *bytes, size_t size, fm_error *err)
{
    for (size_t done = 0; done < size;) {
        const unsigned wanted = (unsigned)fm_min(size - done, MOST_READ_BYTES);
        const int got = unzReadCurrentFile(npz->zip, (char *)bytes + done, wanted);
        if (got <= 0)
            return refuse_damaged(npz, err);
        done += (size_t)got;
    }
    if (unzeof(npz->zip) == 1 && unzCloseCurrentFile(npz->zip) != UNZ_OK)
        return refuse_damaged(npz, err);
    return FM_OK;
}

void fm_npz_close(fm_npz *npz)
{
    if (npz && npz->zip)
        unzClose(npz->zip);
    fm_free(npz);
}
