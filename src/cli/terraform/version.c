/* Versions of providers, and Terraform's constraints on them. */
#include "cli/terraform/version.h"

#include <string.h>

static const char constraint_pattern[] =
    "^\\s*(=|!=|>=?|<=?|~>|)\\s*v?([0-9]{1,9})(?:\\.([0-9]{1,9}))?(?:\\.([0-9]{1,9}))?"
    "(?:-([0-9A-Za-z.-]{1,63}))?\\s*$";

static bool parse_constraint(const char *text, VersionConstraint *constraint)
{
    g_autoptr(GRegex) regex = g_regex_new(constraint_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return false;

    /* Groups at the end that did not take part are left out. */
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const unsigned n_groups = g_strv_length(groups);

    *constraint = (VersionConstraint){ 0 };
    g_strlcpy(constraint->relation, *groups[1] ? groups[1] : "=", sizeof constraint->relation);
    for (unsigned i = 0; i < 3 && i + 2 < n_groups && *groups[i + 2]; i++)
        constraint->version.numbers[constraint->n_numbers++] =
            g_ascii_strtoull(groups[i + 2], NULL, 10);
    if (n_groups > 5)
        g_strlcpy(constraint->version.prerelease, groups[5], sizeof constraint->version.prerelease);
    return true;
}

bool version_parse(const char *text, ProviderVersion *version)
{
    VersionConstraint constraint;
    if (!text || !g_ascii_isdigit(*text) || !parse_constraint(text, &constraint))
        return false;
    *version = constraint.version;
    return true;
}

char *version_to_text(const ProviderVersion *version)
{
    return g_strdup_printf("%u.%u.%u%s%s", (unsigned)version->numbers[0],
                           (unsigned)version->numbers[1], (unsigned)version->numbers[2],
                           *version->prerelease ? "-" : "", version->prerelease);
}

int version_compare(const ProviderVersion *a, const ProviderVersion *b)
{
    for (size_t i = 0; i < G_N_ELEMENTS(a->numbers); i++) {
        if (a->numbers[i] != b->numbers[i])
            return a->numbers[i] < b->numbers[i] ? -1 : 1;
    }
    if (!*a->prerelease || !*b->prerelease)
        return !*a->prerelease - !*b->prerelease;
    return strcmp(a->prerelease, b->prerelease);
}

bool version_constraints_parse(const char *text, GArray *constraints)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    for (char **part = parts; *part; part++) {
        VersionConstraint constraint;
        if (!parse_constraint(*part, &constraint))
            return false;
        g_array_append_val(constraints, constraint);
    }
    return true;
}

static bool allows(const VersionConstraint *constraint, const ProviderVersion *version)
{
    const char *relation = constraint->relation;
    const guint64 *numbers = constraint->version.numbers;
    const int order = version_compare(version, &constraint->version);

    if (strcmp(relation, "~>") == 0)
        return order >= 0 && version->numbers[0] == numbers[0] &&
               (constraint->n_numbers < 3 || version->numbers[1] == numbers[1]);
    if (strcmp(relation, "!=") == 0)
        return order != 0;
    if (order == 0)
        return strchr(relation, '=');
    return strchr(relation, order < 0 ? '<' : '>');
}

bool version_constraints_allow(const GArray *constraints, const ProviderVersion *version)
{
    bool named_exactly = false;
    for (size_t i = 0; i < constraints->len; i++) {
        const VersionConstraint *constraint = &g_array_index(constraints, VersionConstraint, i);
        if (!allows(constraint, version))
            return false;
        named_exactly |= strcmp(constraint->relation, "=") == 0;
    }
    return named_exactly || !*version->prerelease;
}

/* Returns a version that this one constraint allows, as near as possible to the version that it
 * names. */
static ProviderVersion suggestion(const VersionConstraint *constraint)
{
    ProviderVersion version = constraint->version;
    if (strcmp(constraint->relation, "=") == 0)
        return version;

    version.prerelease[0] = '\0';
    if (strcmp(constraint->relation, "<") == 0) {
        size_t last = G_N_ELEMENTS(version.numbers) - 1;
        while (last > 0 && version.numbers[last] == 0)
            last--;
        version.numbers[last] -= version.numbers[last] > 0;
    } else if (!allows(constraint, &version)) {
        version.numbers[2]++;
    }
    return version;
}

bool version_constraints_choose(const GArray *constraints, const ProviderVersion *preferred,
                                ProviderVersion *chosen)
{
    *chosen = *preferred;
    if (version_constraints_allow(constraints, preferred))
        return true;

    bool found = false;
    for (size_t i = 0; i < constraints->len; i++) {
        const ProviderVersion version =
            suggestion(&g_array_index(constraints, VersionConstraint, i));
        if (version_constraints_allow(constraints, &version) &&
            (!found || version_compare(&version, chosen) > 0)) {
            *chosen = version;
            found = true;
        }
    }
    return found;
}
