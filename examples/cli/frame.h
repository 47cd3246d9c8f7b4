/* The parts that run every command. The commands themselves need only cli.h. */
#ifndef CLI_FRAME_H
#define CLI_FRAME_H

#include "cli.h"

/* ---- commands.c */

/* In the order of the help; NULL past the last. */
const cli_command *cli_command_at(size_t index);

/* What the common flags set. A limit of 0 keeps the library's. */
typedef struct cli_common {
    bool json, quiet;
    fm_output output;
    unsigned threads;
    uint64_t limits[FM_LIMIT_COUNT];
} cli_common;

extern const cli_group cli_common_flags;

/* A command's groups, with the common one last; NULL past that. */
const cli_group *cli_group_at(const cli_command *command, size_t index);

/* The first flag that this name, of this length, stands for, and its group's index; or NULL. */
const cli_flag *cli_find_flag(const cli_command *command, const char *name, size_t length,
                              size_t *group_index);

/* ---- arguments.c */

/* Sorts the words into the session's operands and arguments, which have room for all of them. */
fm_status cli_read_words(cli_session *session, char **words, void *settings, cli_common *common);

/* Stores the flags' values, and checks that nothing is missing. */
fm_status cli_apply_arguments(cli_session *session);

/* ---- suggest.c */

/* Finds the candidate that a mistyped word most likely stands for. */
typedef struct cli_guess {
    const char *word;
    size_t length;
    const char *best; /* NULL if none is near. */
    size_t distance;
} cli_guess;

void cli_guess_consider(cli_guess *guess, const char *candidate);

/* ---- help.c and manual.c */

void cli_print_overview(void);
void cli_print_help(const cli_command *command);
void cli_print_manual(void);

/* "-o, --out DIR". The text lasts until the next call. */
const char *cli_flag_label(const cli_flag *flag);

/* False if an earlier flag of the command has the same name. */
bool cli_flag_counts(const cli_command *command, const cli_flag *flag);

extern const char cli_introduction[];

/* ---- terminal.c */

/* Lets Ctrl-C and the like cancel the context's calls, and shows their progress if asked. */
void cli_watch(fm_context *context, bool show_progress);
void cli_clear_progress(void);

/* If a signal asked the process to end, ends it by that signal. */
void cli_end_if_interrupted(void);

/* Writes "label: message" to standard error, with its control characters made harmless. */
void cli_tell(const char *label, const char *message);

/* Fails if anything written to standard output was lost. */
fm_status cli_flush(cli_session *session);

#endif
