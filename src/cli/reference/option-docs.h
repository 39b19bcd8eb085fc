/* What the reference page says of each option, beyond what the table in options.c knows. */
#pragma once

#include "cli/options.h"

/* All but the example is Markdown. */
typedef struct {
    OptionId id;
    const char *text;
    const char *default_text; /* what holds without the option; NULL if that is obvious */
    const char *variable;     /* the environment variable that stands in for it, or NULL */
    const char *example;      /* one command line */
} OptionDoc;

/* Returns NULL if the option has not been described. */
const OptionDoc *option_doc(OptionId id);
