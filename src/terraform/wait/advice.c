/* Turning the command's options into Terraform's arguments. */
#include "terraform/wait/advice.h"

typedef enum {
    PLACE_AS_WRITTEN,
    PLACE_GUESTIP_WAIT,
    PLACE_READY, /* in a `ready` block, and in guestip_wait */
} ArgumentPlace;

typedef struct {
    const char *option;   /* a regular expression */
    const char *argument; /* \1 is the option's value */
    ArgumentPlace place;
} Translation;

/* An option with its value comes before the same option alone. */
static const Translation translations[] = {
    { "(?<=: )-4", "wait_for_ipv4 = [[\"!link\"]] in the NIC's block", PLACE_AS_WRITTEN },
    { "(?<=: )-6", "wait_for_ipv6 = [[\"!link\"]] in the NIC's block", PLACE_AS_WRITTEN },
    { "(?<=: )--ipv4 link", "wait_for_ipv4 = [[\"link\"]] in the NIC's block", PLACE_AS_WRITTEN },
    { "--fingerprint ([0-9A-F:]{95})", "fingerprint = \"\\1\" in the provider block",
      PLACE_AS_WRITTEN },
    { "--fingerprint", "the provider's `fingerprint`", PLACE_AS_WRITTEN },
    { "--ca-file FILE", "the provider's `ca_file`", PLACE_AS_WRITTEN },
    { "(?<=: )--nic (?|'(.*)'|(\\S+))$", "network_device { nic = \"\\1\" }", PLACE_GUESTIP_WAIT },
    { "--nic", "`network_device.nic`", PLACE_GUESTIP_WAIT },
    { "--await-start", "`await_start = true`", PLACE_GUESTIP_WAIT },
    { "--cloud-init", "`cloud_init`", PLACE_READY },
    { "--new-boot", "`new_boot`", PLACE_GUESTIP_WAIT },
    { "--port", "`port`", PLACE_READY },
    { "--routable", "`routable`", PLACE_READY },
    { "--settle", "`settle`", PLACE_READY },
    { "--ssh", "`ssh`", PLACE_READY },
    { "--timeout", "`timeout`", PLACE_GUESTIP_WAIT },
};

/* The block of a provider that guestip stands in front of has no arguments for trust. */
static const Translation fronted_translations[] = {
    { "If [^.]*, use --fingerprint ([0-9A-F:]{95})", "Its SHA-256 is \\1", PLACE_AS_WRITTEN },
    { "--ca-file FILE", "the variable SSL_CERT_FILE", PLACE_AS_WRITTEN },
};

static char *translate(const char *text, const Translation *translation, const char *owner)
{
    g_autofree char *whole_word = g_strdup_printf("(?<= )%s(?![\\w-])", translation->option);
    g_autofree char *replacement = g_strconcat(owner, translation->argument, NULL);
    g_autoptr(GRegex) regex = g_regex_new(whole_word, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    char *translated = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);

    return translated ? translated : g_strdup(text);
}

/* The words that go before an argument which is not the resource's own. */
static const char *owner_of(ArgumentPlace place, const TfResource *resource)
{
    if (place == PLACE_AS_WRITTEN || (resource && g_str_equal(resource->name, "guestip_wait")))
        return "";
    if (place == PLACE_READY && resource && resource->attributes &&
        tf_attribute_find(resource->attributes, "ready"))
        return "the `ready` block's ";
    return "a guestip_wait's ";
}

static void translate_all(char **text, const Translation *table, size_t count,
                          const TfResource *resource)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *before = *text;

        *text = translate(before, &table[i], owner_of(table[i].place, resource));
    }
}

char *advice_with_arguments(const char *text, const TfResource *resource)
{
    /* A fronted resource is only a table of additions, since the real provider reads the VM. */
    const bool is_fronted = resource && resource->attributes && !resource->read;
    char *advice = g_strdup(text);

    if (is_fronted)
        translate_all(&advice, fronted_translations, G_N_ELEMENTS(fronted_translations), resource);
    translate_all(&advice, translations, G_N_ELEMENTS(translations), resource);
    return advice;
}
