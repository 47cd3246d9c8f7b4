/* The flags that merge tiles. A command's settings hold an fm_tile_options, which it gives the
 * defaults, and its groups list {&cli_tile_flags, offsetof(settings, tiles)}. */
#ifndef CLI_TILING_H
#define CLI_TILING_H

#include <fruitmetrics/load.h>
#include <fruitmetrics/tiles.h>

#include "cli.h"

extern const cli_group cli_tile_flags;

static inline bool cli_has_tiles(const fm_tile_options *tiles)
{
    return tiles->tiles || tiles->tile_pattern || tiles->tile_size[0] || tiles->tile_step[0];
}

/* Loads predictions, and merges their tiles if the flags ask for that. */
fm_status cli_load_predictions(cli_session *session, const char *path,
                               const fm_load_options *loading, const fm_tile_options *tiles,
                               fm_dataset **predictions);

#endif
