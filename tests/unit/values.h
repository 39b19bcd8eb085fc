/* Helpers that make addresses and MACs from text, and tests from the rows of a table. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

#include <string.h>

static inline Address address_of(const char *text)
{
    Address address;
    g_assert_true(address_parse(text, &address));
    return address;
}

static inline Mac mac_of(const char *text)
{
    Mac mac;
    g_assert_true(mac_parse(text, &mac));
    return mac;
}

/* Each row has a path, so that a failure names its row. */
#define ADD_CASES(rows, test) \
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) \
    g_test_add_data_func((rows)[i].path, &(rows)[i], test)
