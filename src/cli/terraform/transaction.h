/* Changes to files that are made all together or not at all.
 *
 * After the first failure the other calls do nothing, so only transaction_finish() is checked.
 * Missing folders are made. No call follows a symbolic link at the end of its path. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct FileTransaction FileTransaction;

FileTransaction *transaction_new(void);

/* Keeps the changes or, if one failed, takes them all back. Frees the transaction. */
bool transaction_finish(FileTransaction *transaction, GError **error);

/* Takes all the changes back, and frees the transaction. */
void transaction_cancel(FileTransaction *transaction);

bool transaction_is_empty(const FileTransaction *transaction);

/* These replace what is at the path, and do nothing if it is right already. */
void transaction_write(FileTransaction *transaction, const char *path, const char *text,
                       bool executable);
void transaction_link(FileTransaction *transaction, const char *path, const char *target);

/* Copies the contents and mode of a file, or of the file that a symbolic link leads to. */
void transaction_copy(FileTransaction *transaction, const char *from, const char *to);

/* These take a file or a whole tree, and do nothing if there is none. A move replaces `to`. At the
 * end, each of the n_parents folders above the old place is removed if it is empty. */
void transaction_move(FileTransaction *transaction, const char *from, const char *to,
                      unsigned n_parents);
void transaction_prune(FileTransaction *transaction, const char *path, unsigned n_parents);
void transaction_remove(FileTransaction *transaction, const char *path);

/* The sorted names in a folder; none if it cannot be read. */
GStrv path_list(const char *folder);

/* Whether anything is there, even a dangling link. */
bool path_exists(const char *path);

/* Whether it is a file with exactly that text. */
bool path_holds(const char *path, const char *text);
