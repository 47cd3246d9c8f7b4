/* The fruitmetrics command, a client of the public headers like any other.
 *
 * A command is a file that defines `const cli_command cli_command_NAME = {...}` at the start of a
 * line, which is how the build finds it. Its flags are a table over its settings struct; parsing,
 * --help and the manual page all come from that table. eval.c is an example. */
#ifndef CLI_H
#define CLI_H

#include <stddef.h>

#include <fruitmetrics/context.h>

#define CLI_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum { CLI_MOST_GROUPS = 14, CLI_MOST_ITEMS = 256 };

typedef struct cli_session cli_session;
typedef struct cli_flag cli_flag;

/* ---- Flags */

/* Stores a flag's value in its field; false, perhaps after cli_fail(), if the text is not one. */
typedef bool cli_parse_fn(cli_session *session, const cli_flag *flag, const char *text,
                          void *field);

struct cli_flag {
    const char *name; /* "max-dets" */
    /* What the help calls the value: "N". NULL for a switch. "box|mask|center" allows those words
     * alone, and stores in an enum the word's index. */
    const char *value;
    const char *help; /* Sentences, with the default. */
    cli_parse_fn *parse;
    size_t offset;
    char letter; /* 'o' allows -o. */
    bool required;
    bool early; /* Applied before the others, so that they override what it sets. */
};

/* "0.5,0.75" */
typedef struct cli_numbers {
    double at[CLI_MOST_ITEMS];
    size_t count;
} cli_numbers;

/* Gathers the values of a flag that may be given several times. */
typedef struct cli_texts {
    const char *at[CLI_MOST_ITEMS];
    size_t count;
} cli_texts;

cli_parse_fn cli_parse_switch, cli_parse_text, cli_parse_double, cli_parse_int32, cli_parse_int64,
    cli_parse_uint32, cli_parse_uint64, cli_parse_numbers, cli_parse_texts;
cli_parse_fn cli_parse_pair;   /* "640x480" or "17,3", into a uint32_t[2]. */
cli_parse_fn cli_parse_amount; /* "64G", into a uint64_t. */

/* Ties a flag to a field, whose type picks the parser:
 *     {"seed", "N", "Seed of the draw. Default 0.", CLI_FIELD(settings, options.seed)} */
#define CLI_FIELD(type, member) CLI_CUSTOM(type, member, CLI_PARSER_OF(((type *)0)->member))
#define CLI_CUSTOM(type, member, parser) .parse = (parser), .offset = offsetof(type, member)

/* clang-format off */
#define CLI_PARSER_OF(field) _Generic((field),                               \
    bool: cli_parse_switch,                                                  \
    const char *: cli_parse_text,                                            \
    double: cli_parse_double,                                                \
    int: cli_parse_int32,                                                    \
    unsigned: cli_parse_uint32,                                              \
    long: sizeof(long) == 8 ? cli_parse_int64 : cli_parse_int32,             \
    unsigned long: sizeof(long) == 8 ? cli_parse_uint64 : cli_parse_uint32,  \
    long long: cli_parse_int64,                                              \
    unsigned long long: cli_parse_uint64,                                    \
    uint32_t *: cli_parse_pair,                                              \
    cli_numbers: cli_parse_numbers,                                          \
    cli_texts: cli_parse_texts)
/* clang-format on */

/* Flags over one struct. Commands may share a group. */
typedef struct cli_group {
    const char *title;
    const cli_flag *flags;
    size_t count;
} cli_group;

#define CLI_GROUP(title, flags)         \
    {                                   \
        title, flags, CLI_LENGTH(flags) \
    }

/* A group, and where its struct lies in a command's settings. */
typedef struct cli_group_use {
    const cli_group *group;
    size_t offset;
} cli_group_use;

/* ---- Commands */

#define CLI_ANY_NUMBER SIZE_MAX

typedef struct cli_command {
    const char *name;
    const char *operands; /* "TRUTH PRED..." */
    size_t least_operands, most_operands;
    const char *summary;     /* For the list of commands: "score one or more models". */
    const char *description; /* Sentences; a newline starts a paragraph. */
    const char *example;     /* Whole command lines, with newlines between. */

    /* Every command has the common flags as well. Of two flags with one name, the first counts. */
    cli_group_use groups[CLI_MOST_GROUPS];
    size_t settings_size;
    void (*init)(void *settings); /* Gives the zeroed settings their defaults. May be NULL. */

    /* Reports a failure in session->err. FM_ERROR_ARGUMENT exits with 2, and the others with 1. */
    fm_status (*run)(cli_session *session, void *settings);
} cli_command;

/* A flag as it was given. */
typedef struct cli_argument {
    const cli_flag *flag;
    const char *text;
    void *field;
} cli_argument;

struct cli_session {
    const cli_command *command;
    fm_context
        *context; /* Has the threads, the limits and the progress bar. Its notes are shown. */
    fm_error *err;
    fm_output output; /* What --json or --as asks for. */
    const char **operands;
    size_t operand_count;
    cli_argument *arguments;
    size_t argument_count;
    struct fm_settings *settings_file; /* Of --settings. The command's options point into it. */
};

/* Whether the flag with this name was given. */
bool cli_given(const cli_session *session, const char *name);

/* Describes a failure, and returns `status`. */
fm_status cli_fail(cli_session *session, fm_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Writes the text of a `_render` call to standard output, and frees it. */
fm_status cli_print(cli_session *session, char *text);

#endif
