/* Small things that most resources do with their values. */
#pragma once

#include "terraform/plugin/call.h"

#define ID_ATTRIBUTE(text) \
    { \
        "id", &tf_string, TF_OPTIONAL | TF_COMPUTED, .doc = (text) \
    }

/* Import handlers, for an id that read can look up: any text, or a UUID. */
bool import_by_id(TfCall *call, GError **error);
bool import_by_uuid(TfCall *call, GError **error);

/* Whether read is completing an import, which has given the state nothing but an id. */
bool is_being_imported(const TfCall *call);

/* Copies the members of `seen` into `stored`. What a stylesheet has changed is no drift, so with
 * only_blanks, values that `stored` has are left alone, and so is its number of blocks. */
void merge_seen(TfValue *stored, const TfValue *seen, bool only_blanks);

/* Puts what `from` has at that path into `to`. */
void copy_at(TfValue *to, const TfValue *from, const char *path);

/* Gives a data source the decimal CRC-32 of text as its id. */
void set_checksum_id(TfCall *call, const char *text);

/* For .validate. Both pass "", which stands for "not set". */
bool validate_address(const TfValue *value, GError **error);
bool validate_port_text(const TfValue *value, GError **error);

/* For .equivalent: two spellings of one address. */
bool equivalent_address(const TfValue *stored, const TfValue *other);
bool same_address(const char *a, const char *b);
bool same_mac(const char *a, const char *b);

/* Padded, and with colons, as the peer writes one. NULL if text is no MAC. */
char *mac_in_upper_case(const char *text);
