/* Shell completion. The scripts for bash, zsh and fish run `guestip __complete WORD...`, so that
 * they need to know no command or option themselves. */
#pragma once

/* The first argument that asks for completion. It is not documented, and may change together
 * with the scripts. */
#define COMPLETE_WORD "__complete"

/* argv holds COMPLETE_WORD, the finished words, and last the word that is being typed. This
 * prints a line for each candidate, with a description after a tab. If the shell should offer
 * file names, it prints the one line ":files". */
int complete_command(int argc, char **argv);
