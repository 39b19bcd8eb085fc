/* Changes to files that are kept all together or not at all.
 *
 * Each call changes the file system at once. After the first failure the other calls do nothing,
 * so only the result of transaction_finish() needs checking. Missing folders are made. No call
 * follows a symbolic link at the end of the path that it changes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct FileTransaction FileTransaction;

FileTransaction *transaction_new(void);

/* Keeps the changes or, if one failed, takes them all back. Frees the transaction. */
bool transaction_finish(FileTransaction *transaction, GError **error);

/* Takes all the changes back, and frees the transaction. */
void transaction_cancel(FileTransaction *transaction);

/* Whether nothing has been changed so far. */
bool transaction_is_empty(const FileTransaction *transaction);

/* These write a file and make a symbolic link. They replace whatever is at the path, and do
 * nothing if it is right already. */
void transaction_write(FileTransaction *transaction, const char *path, const char *text,
                       bool executable);
void transaction_link(FileTransaction *transaction, const char *path, const char *target);

/* Copies the contents and mode of a file, or of the file that a symbolic link leads to. */
void transaction_copy(FileTransaction *transaction, const char *from, const char *to);

/* These move or remove a file or a whole tree, and do nothing if there is none. A move replaces
 * `to`. When the transaction is finished, the n_parents folders above the old place are removed
 * too, as far as they are empty. */
void transaction_move(FileTransaction *transaction, const char *from, const char *to,
                      unsigned n_parents);
void transaction_prune(FileTransaction *transaction, const char *path, unsigned n_parents);
void transaction_remove(FileTransaction *transaction, const char *path);
