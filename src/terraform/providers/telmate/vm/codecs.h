/* Converts, compares and validates the attributes whose form differs from that of Proxmox's
 * text. */
#pragma once

#include "terraform/providers/telmate/vm/mapping.h"

/* Words that are divided by spaces, commas or semicolons. Proxmox gets them divided by spaces. */
extern const AttributeCodec codec_words;
/* Tags, which Proxmox gets sorted, without repeats, and divided by semicolons. */
extern const AttributeCodec codec_tag_string;
/* SSH keys, one to a line, which Proxmox gets percent-encoded. */
extern const AttributeCodec codec_key_string;
extern const AttributeCodec codec_description, codec_lower_mac;
/* codec_discard writes a bool as "on" or "ignore", and codec_switch a number as "0" or "1". */
extern const AttributeCodec codec_discard, codec_switch;
/* A size such as "32G", in which a number with no suffix is in GiB. */
extern const AttributeCodec codec_size;

/* Each of these tells whether two values mean the same, so that a plan shows no change for them. */
bool codec_same_words(const TfValue *prior, const TfValue *other);
bool codec_same_word_set(const TfValue *prior, const TfValue *other);
bool codec_same_keys(const TfValue *prior, const TfValue *other);
bool codec_same_description(const TfValue *prior, const TfValue *other);
bool codec_same_size(const TfValue *prior, const TfValue *other);
bool codec_same_mac(const TfValue *prior, const TfValue *other);
bool codec_same_properties(const TfValue *prior, const TfValue *other);
/* For `vmid`, where 0 or less means that any id will do. */
bool codec_same_unless_positive(const TfValue *prior, const TfValue *other);

bool codec_validate_slot(const TfValue *value, GError **error);
bool codec_validate_size(const TfValue *value, GError **error);
bool codec_validate_mac(const TfValue *value, GError **error);
bool codec_validate_volume(const TfValue *value, GError **error);
