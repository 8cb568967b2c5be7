#include "subjects/agents/answer.h"

#include <string.h>

#include "events/jsonl.h"
#include "guard/scribe.h"
#include "liveguard.h"
#include "subjects/agents/folder.h"
#include "subjects/agents/news.h"

/* A tool's input and result are part of it, and may be any JSON. */
#define INPUT_DEPTH 1000
/* For the helper to log what was refused a moment ago. What comes later waits for the next call. */
#define SETTLE_US 20000
/* Those of Claude Code, Codex and Gemini CLI whose answer may add to the model's context. */
#define HEARD_EVENTS "PostToolUse PostToolUseFailure UserPromptSubmit AfterTool BeforeAgent"

/* Leaves `event` NULL for an empty input. */
static int read_event_name(const char *input, char **event, struct error *error)
{
    if (!input[strspn(input, " \t\r\n")])
        return 0;

    json_tokener *tokener = must_exist(json_tokener_new_ex(INPUT_DEPTH));
    AUTO_JSON json_object *call = json_tokener_parse_ex(tokener, input, -1);

    json_tokener_free(tokener);
    *event = xstrdup(json_get_text(call, "hook_event_name"));
    return **event ? 0
                   : error_set(error, EINVAL,
                               "hook: expected a JSON object with \"hook_event_name\" on stdin, or "
                               "nothing");
}

static void print_json(const char *event, const char *news)
{
    AUTO_JSON json_object *answer = json_object_new_object();
    json_object *output = json_set(answer, "hookSpecificOutput", json_object_new_object());

    json_set_text(output, "hookEventName", event);
    json_set_text(output, "additionalContext", news);
    jsonl_print(stdout, answer);
}

static int tell_news(const char *folder, const char *event, struct error *error)
{
    AUTO_LOG_READER struct log_reader log = {0};
    AUTO_TEXT struct text news = {0};
    AUTO_CLOSE int cursor = cursor_open(folder, &log, error);
    int r = cursor < 0 ? cursor : scribe_await(log.name, error);

    if (r < 0)
        return r;
    news_gather(&log, &news);
    if (news.length && event)
        print_json(event, news.data);
    else
        fputs(text_string(&news), stdout);
    /* What did not get out is told again. */
    return fflush(stdout) == 0 ? cursor_save(cursor, &log, error)
                               : error_errno(error, "cannot write the answer");
}

int agents_answer(const struct text *input, struct error *error)
{
    const char *folder = getenv(FOLDER_VARIABLE);
    AUTO_FREE char *event = NULL;

    if (!folder || liveguard_state() == LIVEGUARD_NONE)
        return 0;

    int r = read_event_name(text_string(input), &event, error);

    if (r < 0 || (event && !word_in(event, HEARD_EVENTS)))
        return r;
    usleep(SETTLE_US);
    return tell_news(folder, event, error);
}
