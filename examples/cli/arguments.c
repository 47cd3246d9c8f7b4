/* Reading the command line. Flags and operands may be mixed, and "--" ends the flags. A value
 * follows as "--iou 0.5", "--iou=0.5", "-n 20" or "-n20". The last of a repeated flag counts. */
#include <string.h>

#include "frame.h"

static fm_status refuse_unknown(cli_session *session, const char *word)
{
    const char *name = word + strspn(word, "-");
    cli_guess guess = {.word = name, .length = strcspn(name, "=")};
    const cli_group *group;
    for (size_t g = 0; (group = cli_group_at(session->command, g)); g++)
        for (size_t i = 0; i < group->count; i++)
            cli_guess_consider(&guess, group->flags[i].name);

    const int length = (int)strcspn(word, "=");
    if (guess.best)
        return cli_fail(session, FM_ERROR_ARGUMENT, "%s has no flag %.*s; did you mean --%s?",
                        session->command->name, length, word, guess.best);
    return cli_fail(session, FM_ERROR_ARGUMENT, "%s has no flag %.*s", session->command->name,
                    length, word);
}

/* The flag that a word names, with the value if that is in the same word. */
static cli_argument identify(const cli_command *command, const char *word, void *settings,
                             cli_common *common)
{
    const bool is_long = word[1] == '-';
    const char *name = word + (is_long ? 2 : 1);
    const size_t length = is_long ? strcspn(name, "=") : 1;
    const char *rest = name + length;

    size_t group;
    const cli_flag *flag = cli_find_flag(command, name, length, &group);
    /* "-names" is a slip for "--names", not "-n ames". */
    const bool slip = !is_long && *rest && !strchr("=0123456789", *rest);
    if (!flag || slip)
        return (cli_argument){0};

    const bool is_common = cli_group_at(command, group) == &cli_common_flags;
    char *base = is_common ? (char *)common : (char *)settings + command->groups[group].offset;
    return (cli_argument){flag, *rest ? rest + (*rest == '=') : NULL, base + flag->offset};
}

fm_status cli_read_words(cli_session *session, char **words, void *settings, cli_common *common)
{
    for (bool flags_ended = false; *words; words++) {
        const char *word = *words;
        if (flags_ended || word[0] != '-' || word[1] == '\0') {
            session->operands[session->operand_count++] = word;
            continue;
        }
        flags_ended = strcmp(word, "--") == 0;
        if (flags_ended)
            continue;

        cli_argument argument = identify(session->command, word, settings, common);
        const cli_flag *flag = argument.flag;
        if (!flag)
            return refuse_unknown(session, word);
        if (!flag->value && argument.text)
            return cli_fail(session, FM_ERROR_ARGUMENT, "--%s takes no value", flag->name);
        if (flag->value && !argument.text) {
            if (!words[1] || strncmp(words[1], "--", 2) == 0)
                return cli_fail(session, FM_ERROR_ARGUMENT, "%s needs a value: %s", word,
                                flag->value);
            argument.text = *++words;
        }
        session->arguments[session->argument_count++] = argument;
    }
    return FM_OK;
}

bool cli_given(const cli_session *session, const char *name)
{
    for (size_t i = 0; i < session->argument_count; i++)
        if (strcmp(session->arguments[i].flag->name, name) == 0)
            return true;
    return false;
}

static fm_status apply(cli_session *session, bool early)
{
    for (size_t i = 0; i < session->argument_count; i++) {
        const cli_argument *given = &session->arguments[i];
        const cli_flag *flag = given->flag;
        if (flag->early != early || flag->parse(session, flag, given->text, given->field))
            continue;
        if (session->err->status != FM_OK)
            return session->err->status;
        return cli_fail(session, FM_ERROR_ARGUMENT, "--%s takes %s, not \"%s\"", flag->name,
                        flag->value, given->text);
    }
    return FM_OK;
}

static fm_status check_operands(cli_session *session)
{
    const cli_command *command = session->command;
    if (session->operand_count < command->least_operands)
        return cli_fail(session, FM_ERROR_ARGUMENT, "%s needs %s", command->name,
                        command->operands);
    if (session->operand_count > command->most_operands)
        return cli_fail(session, FM_ERROR_ARGUMENT, "%s takes %s, so \"%s\" is one too many",
                        command->name, command->operands,
                        session->operands[command->most_operands]);
    return FM_OK;
}

static fm_status check_required(cli_session *session)
{
    const cli_group *group;
    for (size_t g = 0; (group = cli_group_at(session->command, g)); g++)
        for (const cli_flag *flag = group->flags; flag < group->flags + group->count; flag++)
            if (flag->required && !cli_given(session, flag->name))
                return cli_fail(session, FM_ERROR_ARGUMENT, "%s needs %s", session->command->name,
                                cli_flag_label(flag));
    return FM_OK;
}

fm_status cli_apply_arguments(cli_session *session)
{
    fm_status status = apply(session, true);
    if (status == FM_OK)
        status = apply(session, false);
    if (status == FM_OK)
        status = check_operands(session);
    return status == FM_OK ? check_required(session) : status;
}
