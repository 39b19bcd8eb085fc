/* The table of output formats, such as `plain` and `ssh-config`. */
#pragma once

#include <glib.h>
#include <guestip.h>

#define SSH_PORT 22

/* A ready VM as a list of hosts shows it. Its name is safe in the format, and no other entry has
 * the same one. */
typedef struct {
    const GuestipResult *result;
    char *name;
    const char *jump_host; /* the host for ssh's ProxyJump, or NULL */
} HostEntry;

/* There are two kinds of format. One has append_result, and prints each VM when its wait ends.
 * The other is a list of hosts. It has append_entries and allows_in_name, and is printed once,
 * at the end. */
typedef struct {
    const char *name;
    const char *doc; /* its section of the reference page, in Markdown */
    bool explains;   /* whether it holds the explanations, so that standard error need not */
    bool shows_host_keys;

    /* `alone` is true if the command line can mean only this VM, so that its name can be left
     * out. */
    void (*append_result)(GString *out, const GuestipResult *result, bool alone);

    void (*append_entries)(GString *out, const HostEntry *entries, size_t count);
    bool (*allows_in_name)(gunichar character);
} Format;

/* The last entry's name is NULL. */
extern const Format formats[];

/* Returns the format of that name, or NULL. */
const Format *format_find(const char *name);

/* Appends the reported addresses, joined by spaces. */
void format_append_addresses(GString *out, const GuestipResult *result);
