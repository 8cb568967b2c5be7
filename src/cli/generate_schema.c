#include "cli/generate.h"

#include <string.h>

#include "base/json.h"
#include "policy/setting.h"

/* json-c takes single quotes, which spare the rows their backslashes. */
static json_object *schema_of(const struct setting *setting)
{
    const char *usual = setting->form == SETTING_BOOL
                            ? "{'type': 'boolean'}"
                            : "{'allOf': [{'$ref': '#/definitions/optional'}]}";
    json_object *schema = must_exist(json_tokener_parse(setting->schema ?: usual));

    json_set_text(schema, "description", setting->help);
    return schema;
}

static json_object *keys_of_section(json_object *top, const char *name)
{
    if (!json_get(top, name))
        json_set(
            top, name,
            must_exist(json_tokener_parse("{'type': ['object', 'null'], 'additionalProperties': "
                                          "false, 'properties': {'<<': {}}}")));
    return json_get(json_get(top, name), "properties");
}

void generate_schema(void)
{
    AUTO_JSON json_object *top = json_object_new_object();

    for_each_setting(setting)
    {
        const char *dot = strchr(setting->name, '.');
        AUTO_FREE char *section = xstrndup(setting->name, strcspn(setting->name, "."));

        if (setting->form != SETTING_FACT)
            json_set(dot ? keys_of_section(top, section) : top, dot ? dot + 1 : section,
                     schema_of(setting));
    }
    json_object_object_foreach(top, key, schema)
        printf("    \"%s\": %s,\n", key, json_line(schema));
}
