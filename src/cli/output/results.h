/* What a run makes of its final results: the output, the explanations and the exit status. */
#pragma once

#include "cli/invocation.h"

typedef struct ResultPrinter ResultPrinter;

ResultPrinter *results_new(const Invocation *invocation);
void results_free(ResultPrinter *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultPrinter, results_free)

/* Prints a result in a format that needs no other, as `watch` does on each change. */
void results_print(const ResultPrinter *printer, const GuestipResult *result);

/* Takes a VM's final result. Formats that are printed at the end are in the order of serial. */
void results_add(ResultPrinter *printer, size_t serial, const GuestipResult *result);

/* Prints what was held back, and returns the status to exit with. */
int results_finish(ResultPrinter *printer);
