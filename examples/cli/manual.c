/* The manual page, in man(7) macros, from the same tables as the help. */
#include <stdio.h>

#include "frame.h"

/* Writes a line of text, with `between` in place of each newline in it. */
static void print_text(const char *text, const char *between)
{
    for (const char *c = text; *c; c++) {
        const bool starts_line = c == text || c[-1] == '\n';
        if (starts_line && *c == '.')
            fputs("\\&", stdout);
        if (*c == '\n')
            fputs(between, stdout);
        else if (*c == '-' || *c == '\\' || *c == '\'')
            fputs(*c == '-' ? "\\-" : *c == '\\' ? "\\e" : "\\(aq", stdout);
        else
            putchar(*c);
    }
    putchar('\n');
}

static void print_paragraphs(const char *text)
{
    print_text(text, "\n.PP\n");
}

static void print_flag(const cli_flag *flag)
{
    fputs(".TP\n.B ", stdout);
    print_paragraphs(cli_flag_label(flag));
    print_paragraphs(flag->help);
}

/* The first command that has this group. */
static const cli_command *first_user(const cli_group *wanted)
{
    const cli_command *command;
    const cli_group *group;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        for (size_t g = 0; (group = cli_group_at(command, g)); g++)
            if (group == wanted)
                return command;
    return NULL;
}

static void print_group(const cli_command *command, const cli_group *group)
{
    const cli_command *first = first_user(group);
    printf(".SS \"%s\"\n", group->title);
    if (first && first != command) {
        printf("As for\n.BR %s .\n", first->name);
        return;
    }
    for (size_t i = 0; i < group->count; i++)
        if (cli_flag_counts(command, &group->flags[i]))
            print_flag(&group->flags[i]);
}

static void print_command(const cli_command *command)
{
    printf(".SH \"fruitmetrics %s %s\"\n", command->name, command->operands);
    print_paragraphs(command->description);
    puts(".PP\n.EX");
    print_text(command->example, "\n");
    puts(".EE");
    const cli_group *group;
    for (size_t g = 0; (group = cli_group_at(command, g)) != &cli_common_flags; g++)
        print_group(command, group);
}

void cli_print_manual(void)
{
    printf(".TH FRUITMETRICS 1 \"\" \"fruitmetrics %s\"\n.nh\n.ad l\n", fm_version());
    puts(".SH NAME\nfruitmetrics \\- score fruit detectors and estimate harvests\n"
         ".SH SYNOPSIS\n.B fruitmetrics\n.I COMMAND OPERAND...\n.RI [ FLAGS ]\n.SH DESCRIPTION");
    print_paragraphs(cli_introduction);
    puts(".SH \"COMMON FLAGS\"");
    for (size_t i = 0; i < cli_common_flags.count; i++)
        print_flag(&cli_common_flags.flags[i]);
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        print_command(command);
    puts(
        ".SH ENVIRONMENT\n.TP\n.B FM_CPU\n"
        "Caps the instruction set: scalar, baseline, avx2 or avx512. Each gives the same results.");
}
