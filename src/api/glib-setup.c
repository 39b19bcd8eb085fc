/* Works around a race in GLib, before a program that uses the library can have started a thread. */
#include <glib.h>

/* GLib's number parsers make a "C" locale when one of them is first used. In GLib 2.74, a thread
 * that has to wait for another to do so is left with errno set, and g_ascii_string_to_unsigned()
 * then refuses a valid number. Terraform validates resources in parallel, so it met this. */
__attribute__((constructor)) static void make_locale_for_numbers(void)
{
    g_ascii_strtoull("0", NULL, 10);
}
