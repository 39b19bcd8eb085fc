/* The table that `list` prints. */
#include "cli/output/table.h"

#include "cli/output/columns.h"
#include "cli/output/formats.h"

#define N_COLUMNS 4
#define GAP 2

/* A cell that is wider than this shifts only the rest of its own row, so that one long name does
 * not widen the whole table. */
#define MAX_ALIGNED_WIDTH 80

static const char *const headings[N_COLUMNS] = { "NAME", "STATE", "ADDRESS", "SOURCE/REASON" };

static void add_row(GPtrArray *cells, const GuestipResult *result)
{
    const char *state = guestip_result_get_state(result);
    const char *reason = guestip_result_get_reason(result);
    const char *note = reason ? reason : guestip_result_get_source(result);
    const char *second_best = guestip_result_get_second_best(result);

    GString *addresses = g_string_new(NULL);
    format_append_addresses(addresses, result);
    /* The brackets keep a script from taking an address that is not ready for one that is. */
    if (addresses->len == 0 && second_best)
        g_string_append_printf(addresses, "(%s)", second_best);
    else if (addresses->len == 0)
        g_string_append_c(addresses, '-');

    g_ptr_array_add(cells, guestip_printable(guestip_result_get_name(result)));
    g_ptr_array_add(cells, g_strdup(state ? state : "-"));
    g_ptr_array_add(cells, g_string_free(addresses, false));
    g_ptr_array_add(cells,
                    g_strconcat(note ? note : "-", second_best ? " (second best)" : "", NULL));
}

void table_append(GString *out, const GPtrArray *results)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < N_COLUMNS; i++)
        g_ptr_array_add(cells, g_strdup(headings[i]));
    for (size_t i = 0; i < results->len; i++)
        add_row(cells, results->pdata[i]);

    size_t widths[N_COLUMNS] = { 0 };
    for (size_t i = 0; i < cells->len; i++) {
        const size_t width = columns_count(cells->pdata[i]);
        if (width <= MAX_ALIGNED_WIDTH)
            widths[i % N_COLUMNS] = MAX(widths[i % N_COLUMNS], width);
    }

    for (size_t i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        const size_t column = i % N_COLUMNS;
        const size_t spare = widths[column] - MIN(widths[column], columns_count(cell));
        if (column == N_COLUMNS - 1)
            g_string_append_printf(out, "%s\n", cell);
        else
            g_string_append_printf(out, "%s%*s", cell, (int)spare + GAP, "");
    }
}
