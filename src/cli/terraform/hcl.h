/* Reads Terraform's files, in HCL or in JSON, into a tree that keeps the place of each part. */
#pragma once

#include "cli/terraform/hcl-node.h"

/* Parses the text of a file, as JSON if its name ends in .json. */
HclNode *hcl_parse(const char *path, const char *text, GError **error);

/* Reads and parses a file. If text is not NULL, it gets the contents. */
HclNode *hcl_read(const char *path, char **text, GError **error);
