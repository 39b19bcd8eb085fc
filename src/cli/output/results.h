/* Turns the final results of a wait into the command's output, its explanations on standard
 * error, and its exit status. */
#pragma once

#include "cli/invocation.h"

typedef struct ResultPrinter ResultPrinter;

ResultPrinter *results_new(const Invocation *invocation);
void results_free(ResultPrinter *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultPrinter, results_free)

/* Prints one result at once, as `watch` does on each change. The format must be one that has
 * append_result. */
void results_print(const ResultPrinter *printer, const GuestipResult *result);

/* Takes a VM's final result, and prints it now or keeps it for results_finish(), depending on
 * the format. `serial` is the VM's number in the wait, and gives the order of the results that
 * are kept. `list` sorts them by name instead. */
void results_add(ResultPrinter *printer, size_t serial, const GuestipResult *result);

/* Prints the results that were kept, and returns the status to exit with. */
int results_finish(ResultPrinter *printer);
