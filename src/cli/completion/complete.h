/* What the shells' completion scripts call, so that they need know no command or option. */
#pragma once

/* The first argument that asks for it. It is private: the scripts ship with the command. */
#define COMPLETE_WORD "__complete"

/* argv is COMPLETE_WORD, the finished words, and the one being typed. Prints a line for each
 * candidate, with a description after a tab, or the one line ":files". */
int complete_command(int argc, char **argv);
