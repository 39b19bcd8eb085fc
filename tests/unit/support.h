/* What the unit tests share: observations written as text, and tables of cases. */
#pragma once

#include "core/observation.h"

/* Adds one test for each row of a table. The row's member `path` is the test's name. */
#define ADD_CASES(table, function) \
    for (size_t row_ = 0; row_ < G_N_ELEMENTS(table); row_++) \
    g_test_add_data_func((table)[row_].path, &(table)[row_], function)

#define MAC_A "52:54:00:2e:06:6f"
#define MAC_B "52:54:00:aa:00:02"
#define MAC_C "52:54:00:aa:00:03"

Address must_parse_address(const char *text);
Mac must_parse_mac(const char *text);

/* Makes an observation of a guest's interfaces from text of the form "NAME MAC ADDRESS...; ...",
 * with '-' for no name or MAC. An address may have "stale=", "undated=" or "presumed=" before it.
 */
Observation *interfaces_from_text(const char *text);

/* Makes an observation of a running VM from a list of its NICs, of the form
 * "INDEX MAC [down] [user-nat] [DECLARED-ADDRESS]...; ...". */
Observation *machine_from_text(const char *text);

void assert_contains(const char *text, const char *part);
