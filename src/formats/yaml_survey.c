#include "formats/yaml_survey.h"

#include <string.h>
#include <yaml.h>

#include "base/alloc.h"
#include "base/text.h"
#include "formats/document.h"

struct surveyor {
    char *text;
    size_t offset, character; /* one position, in bytes and as libyaml counts it */
    size_t nodes, depth;
    struct yaml_survey *survey;
};

static size_t offset_of(struct surveyor *surveyor, const yaml_event_t *event)
{
    const char *text = surveyor->text;

    for (; surveyor->character < event->start_mark.index && text[surveyor->offset];
         surveyor->character++)
        while ((text[++surveyor->offset] & 0xc0) == 0x80)
            continue;
    return surveyor->offset;
}

static void take_node(struct surveyor *surveyor, const yaml_event_t *event, const yaml_char_t *tag)
{
    const char *name = tag ? (const char *)tag : "";
    struct yaml_survey *survey = surveyor->survey;
    size_t node = surveyor->nodes++;

    if (*name != '!')
        return;

    char *written = strchrnul(surveyor->text + offset_of(surveyor, event), '!');

    if (!starts_with(written, name))
        return;
    memset(written, ' ', strlen(name));
    if (same_string(name, "!reset"))
        *ARRAY_PUSH(survey->tags, survey->tag_count) = (struct yaml_tagged){node, YAML_TAG_RESET};
    if (same_string(name, "!override"))
        *ARRAY_PUSH(survey->tags, survey->tag_count) =
            (struct yaml_tagged){node, YAML_TAG_OVERRIDE};
}

/* Returns false at the end of the first document, or where the reader will give up. */
static bool take_event(struct surveyor *surveyor, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        take_node(surveyor, event, event->data.scalar.tag);
        return true;
    case YAML_SEQUENCE_START_EVENT:
        take_node(surveyor, event, event->data.sequence_start.tag);
        return ++surveyor->depth <= DOCUMENT_DEPTH_MAX;
    case YAML_MAPPING_START_EVENT:
        take_node(surveyor, event, event->data.mapping_start.tag);
        return ++surveyor->depth <= DOCUMENT_DEPTH_MAX;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        surveyor->depth--;
        return true;
    case YAML_DOCUMENT_START_EVENT:
        if (surveyor->nodes)
            surveyor->survey->length = offset_of(surveyor, event);
        return !surveyor->nodes;
    default:
        return event->type != YAML_STREAM_END_EVENT;
    }
}

void yaml_survey(char *text, struct yaml_survey *survey)
{
    struct surveyor surveyor = {.text = text, .survey = survey};
    AUTO_FREE char *original = xstrdup(text);
    yaml_parser_t parser;

    *survey = (struct yaml_survey){.length = strlen(text)};
    /* libyaml is slow on many of these directives, and the reader has a limit for them. */
    if (strstr(text, "%TAG"))
        return;
    if (!yaml_parser_initialize(&parser))
        must_exist(NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)original, survey->length);
    for (bool more = true; more;) {
        CLEANUP(yaml_event_delete) yaml_event_t event = {0};

        more = yaml_parser_parse(&parser, &event) && take_event(&surveyor, &event);
    }
    yaml_parser_delete(&parser);
}
