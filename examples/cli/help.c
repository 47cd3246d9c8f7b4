/* The help, from the commands' tables. */
#include <stdio.h>
#include <string.h>

#include "frame.h"

enum { PAGE_WIDTH = 80, HELP_COLUMN = 26, LONGEST_LABEL = 200 };

const char cli_introduction[] =
    "Scores fruit detectors, and turns detections into counts and harvest estimates.\n"
    "A dataset is a file, a folder or a data.yaml. Its format is recognised from its content, so "
    "the usual layouts need no flags.\n"
    "Results go to standard output; notes, errors and progress go to standard error. The exit "
    "status is 0 when done, 1 for refused input or a failure, and 2 for wrong usage.";

const char *cli_flag_label(const cli_flag *flag)
{
    static char label[LONGEST_LABEL];
    const char *space = flag->value ? " " : "", *value = flag->value ? flag->value : "";
    if (flag->letter && flag->name[1] == '\0')
        snprintf(label, sizeof label, "-%s%s%s", flag->name, space, value);
    else if (flag->letter)
        snprintf(label, sizeof label, "-%c, --%s%s%s", flag->letter, flag->name, space, value);
    else
        snprintf(label, sizeof label, "--%s%s%s", flag->name, space, value);
    return label;
}

bool cli_flag_counts(const cli_command *command, const cli_flag *flag)
{
    size_t group;
    return cli_find_flag(command, flag->name, strlen(flag->name), &group) == flag;
}

/* The line has been written up to `indent`. */
static void print_wrapped(const char *text, int indent)
{
    for (int column = indent; *text;) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = printf("\n\n%*s", indent, "") - 2;
        text += strspn(text, " \n");
    }
    putchar('\n');
}

static void print_flag(const cli_flag *flag)
{
    const int column = printf("  %s", cli_flag_label(flag));
    if (column + 2 > HELP_COLUMN)
        printf("\n%*s", HELP_COLUMN, "");
    else
        printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(flag->help, HELP_COLUMN);
}

static void print_usage(const cli_command *command)
{
    printf("Usage: fruitmetrics %s %s", command->name, command->operands);
    const cli_group *group;
    for (size_t g = 0; (group = cli_group_at(command, g)); g++)
        for (const cli_flag *flag = group->flags; flag < group->flags + group->count; flag++)
            if (flag->required)
                printf(" %s%s %s", flag->letter && !flag->name[1] ? "-" : "--", flag->name,
                       flag->value);
    puts(" [FLAGS]\n");
}

void cli_print_help(const cli_command *command)
{
    print_usage(command);
    print_wrapped(command->description, 0);
    puts(strchr(command->example, '\n') ? "\nExamples:" : "\nExample:");
    for (const char *line = command->example; *line; line += *line == '\n') {
        const int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }

    const cli_group *group;
    for (size_t g = 0; (group = cli_group_at(command, g)); g++) {
        printf("\n%s:\n", group->title);
        for (const cli_flag *flag = group->flags; flag < group->flags + group->count; flag++)
            if (cli_flag_counts(command, flag))
                print_flag(flag);
    }
}

void cli_print_overview(void)
{
    puts("Usage: fruitmetrics COMMAND OPERAND... [FLAGS]\n");
    print_wrapped(cli_introduction, 0);
    puts("\nCommands:");
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        printf("  %-8s %-20s %s\n", command->name, command->operands, command->summary);
    puts("\nExample:\n"
         "  fruitmetrics eval data.yaml predictions.json --split test\n\n"
         "`fruitmetrics COMMAND --help` lists a command's flags. `fruitmetrics --version`\n"
         "prints the version, and `fruitmetrics --manual` the manual page's source.");
}
