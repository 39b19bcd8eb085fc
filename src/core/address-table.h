/* The table in an explanation, which shows each of the guest's addresses and why it was not
 * reported:
 *
 *     NIC 0  eth0     169.254.3.7  link-local
 *            docker0  172.17.0.1   not a NIC's MAC
 */
#pragma once

#include "core/verdict.h"

/* Appends the rows, each after a line break, as printable text. */
void address_table_append(GString *out, const Verdict *verdict);
