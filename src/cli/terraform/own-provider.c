/* Checks a project against guestip's own provider, before that replaces an upstream one. */
#include "cli/terraform/own-provider.h"

#include "cli/terraform/schema-check.h"
#include "cli/terraform/state-file.h"

char *own_provider_choose_version(const UpstreamProvider *upstream, const ProviderUsage *usage,
                                  const char *locked, Problems *problems)
{
    g_autoptr(GArray) constraints = g_array_new(false, false, sizeof(VersionConstraint));
    for (size_t i = 0; i < usage->pins->len; i++) {
        const HclNode *pin = usage->pins->pdata[i];
        if (!pin->text || !version_constraints_parse(pin->text, constraints)) {
            problems_refuse(problems, pin, "this is not a version constraint, such as \"~> 0.8\"");
            return NULL;
        }
    }

    ProviderVersion preferred;
    if (!version_parse(locked, &preferred))
        version_parse(upstream->own_version, &preferred);

    ProviderVersion version;
    if (version_constraints_choose(constraints, &preferred, &version))
        return version_to_text(&version);

    for (size_t i = 0; i < usage->pins->len; i++) {
        const HclNode *pin = usage->pins->pdata[i];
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

    const ProviderUsage *usage = &configuration->usages[upstream - upstream_providers];
    for (size_t i = 0; i < usage->blocks->len; i++)
        schema_check_block(&g_array_index(usage->blocks, ConfigurationBlock, i), schema, problems);

    state_files_check(configuration, upstream, schema, problems);
}
