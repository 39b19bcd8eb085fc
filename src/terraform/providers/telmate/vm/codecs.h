/* Attributes whose form differs from Proxmox's, and the checks and equalities that go with them. */
#pragma once

#include "terraform/providers/telmate/vm/mapping.h"

/* A string of words that spaces, commas or semicolons divide. */
extern const Codec codec_words;
extern const Codec codec_tag_string;
extern const Codec codec_key_string;
extern const Codec codec_description, codec_lower_mac;
/* A bool that is "on" or "ignore"; a number that is 0 or 1. */
extern const Codec codec_discard, codec_switch;
/* A size as a string in which a bare number is GiB. */
extern const Codec codec_size;

bool same_words(const TfValue *stored, const TfValue *other);
bool same_word_set(const TfValue *stored, const TfValue *other);
bool same_keys(const TfValue *stored, const TfValue *other);
bool same_description(const TfValue *stored, const TfValue *other);
bool same_size(const TfValue *stored, const TfValue *other);
bool codec_same_mac(const TfValue *stored, const TfValue *other);
bool same_properties(const TfValue *stored, const TfValue *other);
/* For a computed attribute, where 0 asks for nothing. */
bool same_unless_positive(const TfValue *stored, const TfValue *other);

bool validate_slot(const TfValue *value, GError **error);
bool validate_size(const TfValue *value, GError **error);
bool validate_mac(const TfValue *value, GError **error);
bool validate_volume(const TfValue *value, GError **error);
