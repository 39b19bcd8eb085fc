/* The progress that standard error shows during a wait. */
#include "cli/output/progress.h"

#include "cli/output/columns.h"
#include "cli/print.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* This is also the delay before the first drawing, so that a quick answer does not flicker. */
#define REDRAW_INTERVAL_MS 125
#define MAX_LIVE_ROWS 20
#define MAX_ADDRESSES_SHOWN 3

typedef enum {
    STYLE_NONE,
    STYLE_LINES,
    STYLE_LIVE,
} Style;

struct Progress {
    Style style;
    GTree *waiting; /* maps each unfinished VM's serial to its line */
    unsigned n_ready;
    unsigned n_not_ready;
    gint64 started;
    gint64 next_redraw;
};

static Style choose_style(const Invocation *invocation)
{
    const CommandId command = invocation->command->id;
    const char *terminal = g_getenv("TERM");
    const bool can_redraw = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;

    if (invocation->quiet)
        return STYLE_NONE;
    if (can_redraw && command != COMMAND_WATCH)
        return STYLE_LIVE;
    /* `get` and `list` look only once, so a line of progress would repeat the explanation. The
     * standard error of `ssh` and `connect` belongs to the session. */
    return command == COMMAND_WAIT || command == COMMAND_WATCH ? STYLE_LINES : STYLE_NONE;
}

static int compare_serials(const void *a, const void *b, void *data)
{
    const size_t first = GPOINTER_TO_SIZE(a);
    const size_t second = GPOINTER_TO_SIZE(b);
    return (first > second) - (first < second);
}

Progress *progress_new(const Invocation *invocation)
{
    Progress *progress = g_new0(Progress, 1);
    progress->style = choose_style(invocation);
    progress->waiting = g_tree_new_full(compare_serials, NULL, NULL, g_free);
    progress->started = g_get_monotonic_time();
    progress->next_redraw = progress->started + REDRAW_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
    return progress;
}

void progress_free(Progress *progress)
{
    print_live_lines(NULL);
    g_tree_unref(progress->waiting);
    g_free(progress);
}

static void append_usable_addresses(GString *out, const GuestipResult *result)
{
    size_t count = 0;
    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);
        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);
            if (guestip_address_get_rank(address) >= 0 && ++count <= MAX_ADDRESSES_SHOWN)
                g_string_append_printf(out, "%s %s", count == 1 ? "; has" : ",",
                                       guestip_address_get_text(address));
        }
    }
    if (count > MAX_ADDRESSES_SHOWN)
        g_string_append_printf(out, " and %zu more", count - MAX_ADDRESSES_SHOWN);
}

/* Returns one printable line that says how far the VM has come. */
static char *summarise(const GuestipResult *result)
{
    const char *message = guestip_result_get_message(result);
    if (!message) {
        g_autofree char *name = guestip_printable(guestip_result_get_name(result));
        return g_strdup_printf("%s: ready at %s", name, guestip_result_get_address(result));
    }

    GString *out = g_string_new_len(message, (gssize)strcspn(message, "\n"));
    append_usable_addresses(out, result);
    return g_string_free(out, false);
}

static char *elapsed_text(const Progress *progress)
{
    const int seconds = (int)((g_get_monotonic_time() - progress->started) / G_TIME_SPAN_SECOND);
    return g_strdup_printf("%d:%02d", seconds / 60, seconds % 60);
}

void progress_change(Progress *progress, size_t serial, const GuestipResult *result)
{
    if (progress->style == STYLE_NONE)
        return;

    /* results.c explains a VM that has failed, and a VM that is ready at once has no progress to
     * show. */
    const char *previous = g_tree_lookup(progress->waiting, GSIZE_TO_POINTER(serial));
    const GuestipStatus status = guestip_result_get_status(result);
    if (status != GUESTIP_STATUS_NOT_READY && !(status == GUESTIP_STATUS_READY && previous))
        return;

    char *summary = summarise(result);
    if (progress->style == STYLE_LINES && g_strcmp0(summary, previous) != 0) {
        g_autofree char *elapsed = elapsed_text(progress);
        print_message("[%s] %s", elapsed, summary);
    }
    g_tree_insert(progress->waiting, GSIZE_TO_POINTER(serial), summary);
}

void progress_finish(Progress *progress, size_t serial, const GuestipResult *result)
{
    const bool ready = guestip_result_get_status(result) == GUESTIP_STATUS_READY;
    g_tree_remove(progress->waiting, GSIZE_TO_POINTER(serial));
    progress->n_ready += ready;
    progress->n_not_ready += !ready;
}

static char *status_line(const Progress *progress, unsigned n_hidden)
{
    static const char spinner[] = "|/-\\";
    const gint64 frame = g_get_monotonic_time() / (REDRAW_INTERVAL_MS * G_TIME_SPAN_MILLISECOND);
    const unsigned n_waiting = g_tree_nnodes(progress->waiting);
    g_autofree char *elapsed = elapsed_text(progress);

    GString *out = g_string_new(NULL);
    g_string_printf(out, "%c %s  waiting for %u VM%s", spinner[frame % strlen(spinner)], elapsed,
                    n_waiting, n_waiting == 1 ? "" : "s");
    if (n_hidden > 0)
        g_string_append_printf(out, " (%u not shown)", n_hidden);
    if (progress->n_ready > 0)
        g_string_append_printf(out, ", %u ready", progress->n_ready);
    if (progress->n_not_ready > 0)
        g_string_append_printf(out, ", %u ended without an address", progress->n_not_ready);
    return g_string_free(out, false);
}

static struct winsize screen_size(void)
{
    struct winsize size = { 0 };
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0)
        return (struct winsize){ .ws_row = 24, .ws_col = 80 };
    return size;
}

static void draw(const Progress *progress)
{
    const struct winsize screen = screen_size();
    const size_t width = screen.ws_col - 1; /* some terminals wrap on the last column */
    const unsigned n_waiting = g_tree_nnodes(progress->waiting);
    const unsigned room = MIN(screen.ws_row / 2, MAX_LIVE_ROWS);
    const unsigned n_shown = MIN(n_waiting, room);

    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *status = status_line(progress, n_waiting - n_shown);
    columns_append_clipped(out, status, width);

    GTreeNode *node = g_tree_node_first(progress->waiting);
    for (unsigned i = 0; i < n_shown; i++, node = g_tree_node_next(node)) {
        g_autofree char *row = g_strconcat("  ", g_tree_node_value(node), NULL);
        g_string_append_c(out, '\n');
        columns_append_clipped(out, row, width);
    }
    print_live_lines(out->str);
}

static bool is_background_job(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

int progress_refresh(Progress *progress)
{
    /* Until a VM is known, nothing is drawn, because libvirt's ssh may be asking for a password
     * on this terminal. */
    if (progress->style != STYLE_LIVE || g_tree_nnodes(progress->waiting) == 0)
        return -1;

    const gint64 now = g_get_monotonic_time();
    if (now >= progress->next_redraw) {
        if (!is_background_job())
            draw(progress);
        progress->next_redraw = now + REDRAW_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
    }
    return (int)((progress->next_redraw - now) / G_TIME_SPAN_MILLISECOND) + 1;
}

void progress_trace(const char *text)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *line = g_strdup_printf(
        "%02d:%02d:%02d.%03d %s\n", g_date_time_get_hour(now), g_date_time_get_minute(now),
        g_date_time_get_second(now), g_date_time_get_microsecond(now) / 1000, text);
    print_stderr(line);
}
