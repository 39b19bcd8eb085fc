/* What the reference page says of each command, beyond its usage line and its examples. */
#pragma once

#include "cli/commands.h"

/* Returns paragraphs of Markdown. */
const char *command_doc(CommandId id);
