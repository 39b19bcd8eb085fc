/* Turning the command's options into Terraform's arguments. */
#include "terraform/resources/common/advice.h"

typedef struct {
    const char *option;   /* a regular expression */
    const char *argument; /* \1 is the option's value */
    bool only_in_guestip_wait;
} Translation;

/* An option with its value comes before the same option alone. */
static const Translation translations[] = {
    { "(?<=: )-4", "wait_for_ipv4 = [[\"!link\"]] in the NIC's block", false },
    { "(?<=: )-6", "wait_for_ipv6 = [[\"!link\"]] in the NIC's block", false },
    { "--fingerprint ([0-9A-F:]{95})", "fingerprint = \"\\1\" in the provider block", false },
    { "--fingerprint", "the provider's `fingerprint`", false },
    { "--ca-file FILE", "the provider's `ca_file`", false },
    { "(?<=: )--nic (?|'(.*)'|(\\S+))$", "network_device { nic = \"\\1\" }", true },
    { "--nic", "`network_device.nic`", true },
    { "--await-start", "`await_start = true`", true },
    { "--cloud-init", "`cloud_init`", true },
    { "--port", "`port`", true },
    { "--routable", "`routable`", true },
    { "--settle", "`settle`", true },
    { "--ssh", "`ssh`", true },
    { "--timeout", "`timeout`", true },
};

static char *translate(const char *text, const Translation *translation, const char *owner)
{
    g_autofree char *whole_word = g_strdup_printf("(?<= )%s(?![\\w-])", translation->option);
    g_autofree char *replacement = g_strconcat(owner, translation->argument, NULL);
    g_autoptr(GRegex) regex = g_regex_new(whole_word, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    char *translated = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);

    return translated ? translated : g_strdup(text);
}

char *advice_with_arguments(const char *text, const TfResource *resource)
{
    const bool has_them_all = resource && g_str_equal(resource->name, "guestip_wait");
    char *advice = g_strdup(text);

    for (size_t i = 0; i < G_N_ELEMENTS(translations); i++) {
        const bool is_elsewhere = translations[i].only_in_guestip_wait && !has_them_all;
        g_autofree char *before = advice;

        advice = translate(before, &translations[i], is_elsewhere ? "a guestip_wait's " : "");
    }
    return advice;
}
