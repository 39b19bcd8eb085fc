/* Standard output and standard error: unbuffered, and never in the way of a signal. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Writes to standard output. After a failure, later calls write nothing. */
void print_output(const char *text);

/* Whether standard output has failed, or has lost its reader. */
bool print_output_failed(void);

/* Notes that the pipe on standard output has no reader any more. */
void print_output_closed(void);

/* Says why standard output failed, if it did, and returns the status to exit with. */
int print_finish(int status);

/* Writes to standard error, as it is. */
void print_stderr(const char *text);

/* Writes "guestip: ", the text and a line end to standard error. Line breaks are kept; other
 * control characters are escaped. */
G_GNUC_PRINTF(1, 2) void print_message(const char *format, ...);

/* Shows lines on the terminal until anything else is printed; NULL takes them away. They must
 * fit the screen. */
void print_live_lines(const char *lines);
