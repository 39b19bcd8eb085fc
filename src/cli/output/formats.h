/* The output formats: each is one function from results to text. */
#pragma once

#include <glib.h>
#include <guestip.h>

/* A ready VM, under a name that is safe in the format, and that no other host has. */
typedef struct {
    const GuestipResult *result;
    char *name;
    const char *jump_host; /* or NULL */
} HostEntry;

/* A format has either append_result, and is printed as VMs finish, or append_entries and
 * allows_in_name, and is printed once, at the end. */
typedef struct {
    const char *name;
    const char *doc; /* its section of the reference page, in Markdown */
    bool explains;   /* it holds the messages and warnings, so standard error need not */
    bool shows_host_keys;

    /* alone: this is the only VM that the command line can mean */
    void (*append_result)(GString *out, const GuestipResult *result, bool alone);

    void (*append_entries)(GString *out, const HostEntry *entries, size_t count);
    bool (*allows_in_name)(gunichar character);
} Format;

/* Ends with an entry whose name is NULL. */
extern const Format formats[];

/* NULL if there is none of that name. */
const Format *format_find(const char *name);

/* Appends the reported addresses, joined by spaces. */
void format_append_addresses(GString *out, const GuestipResult *result);
