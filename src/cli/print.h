/* All that the command writes to standard output and standard error goes through these
 * functions. They do not buffer, and a reader that has stopped reading cannot keep a signal from
 * ending the command. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Writes to standard output. After a failure, later calls write nothing. */
void print_output(const char *text);

/* Whether standard output has failed, or has lost its reader. */
bool print_output_failed(void);

/* Notes that the pipe on standard output has no reader any more. */
void print_output_closed(void);

/* Call this last. It returns status, unless standard output has failed. It then says why, and
 * returns the status for that failure. */
int print_finish(int status);

/* Writes the text to standard error, with nothing added or escaped. */
void print_stderr(const char *text);

/* Writes "guestip: ", the text and a line end to standard error. Line breaks are kept; other
 * control characters are escaped. */
G_GNUC_PRINTF(1, 2) void print_message(const char *format, ...);

/* Shows lines on the terminal that are erased as soon as anything else is printed. NULL erases
 * them now. The lines must fit on the screen. */
void print_live_lines(const char *lines);
