/* Checks a project against guestip's own provider, before that replaces an upstream one. */
#include "cli/terraform/own-provider.h"

#include "cli/terraform/schema-check.h"
#include "cli/terraform/state-file.h"

char *own_provider_choose_version(const UpstreamProvider *upstream, const Demand *demand,
                                  const char *locked, Problems *problems)
{
    g_autoptr(GArray) constraints = g_array_new(false, false, sizeof(Constraint));
    for (size_t i = 0; i < demand->pins->len; i++) {
        const Node *pin = demand->pins->pdata[i];
        if (!pin->text || !constraints_parse(pin->text, constraints)) {
            problems_refuse(problems, pin, "this is not a version constraint, such as \"~> 0.8\"");
            return NULL;
        }
    }

    Version preferred;
    if (!version_parse(locked, &preferred))
        version_parse(upstream->own_version, &preferred);

    Version version;
    if (constraints_choose(constraints, &preferred, &version))
        return version_to_text(&version);

    for (size_t i = 0; i < demand->pins->len; i++) {
        const Node *pin = demand->pins->pdata[i];
        problems_refuse(problems, pin, "no version of %s meets both \"%s\" and the other pins",
                        upstream->source, pin->text);
    }
    return NULL;
}

void own_provider_check(const UpstreamProvider *upstream, const Configuration *configuration,
                        const ProviderProgram *program, Problems *problems)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) schema = provider_program_get_schema(program, upstream->type, &error);
    if (!schema) {
        problems_refuse(problems, NULL, "%s", error->message);
        return;
    }

    const Demand *demand = &configuration->demands[upstream - upstreams];
    for (size_t i = 0; i < demand->blocks->len; i++)
        schema_check_block(&g_array_index(demand->blocks, Block, i), schema, problems);

    g_autoptr(GPtrArray) states = states_load(configuration, problems);
    states_check(states, upstream, schema, problems);
}
