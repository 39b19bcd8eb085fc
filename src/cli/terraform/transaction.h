/* Changes to files that are made all together or not at all.
 *
 * After the first failure the other calls do nothing, so only transaction_finish() is checked.
 * Missing folders are made. No call follows a symbolic link at the end of its path. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Transaction Transaction;

Transaction *transaction_new(void);

/* Keeps the changes or, if one failed, takes them all back. Frees the transaction. */
bool transaction_finish(Transaction *transaction, GError **error);

bool transaction_is_empty(const Transaction *transaction);

/* These replace what is at the path, and do nothing if it is right already. */
void transaction_write(Transaction *transaction, const char *path, const char *text,
                       bool executable);
void transaction_link(Transaction *transaction, const char *path, const char *target);

/* These take a file or a whole tree, and do nothing if there is none. A move replaces `to`. */
void transaction_move(Transaction *transaction, const char *from, const char *to);
void transaction_remove(Transaction *transaction, const char *path);

/* Whether anything is there, even a dangling link. */
bool path_exists(const char *path);

/* Whether it is a file with exactly that text. */
bool path_holds(const char *path, const char *text);
