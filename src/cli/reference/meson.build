# scripts/command-reference runs this program. It is not installed.
executable('print-reference', 'command-docs.c', 'option-docs.c', 'print-reference.c', dependencies: cli)
