/* The `xml { xslt = ... }` block, with which a user edits a definition before libvirt gets it. */
#pragma once

#include "terraform/plugin/call.h"
#include "util/xml.h"

extern const TfAttribute stylesheet_attributes[];
/* For a resource that a new stylesheet does not replace. */
extern const TfAttribute stylesheet_attributes_in_place[];

#define STYLESHEET_BLOCK \
    { \
        "xml", TF_BLOCK_LIST(stylesheet_attributes), TF_OPTIONAL, \
            .max_items = 1, .doc = "Edits the XML before libvirt is given it." \
    }

/* Call it once, before any thread starts. */
void stylesheet_init(void);

bool has_stylesheet(const TfValue *resource);

/* A new document: the definition as the resource's stylesheet, if it has one, leaves it. */
xmlDoc *stylesheet_apply(TfCall *call, xmlDoc *definition);
/* The same with the stylesheet of other values than the call's state, such as its prior ones. */
xmlDoc *stylesheet_apply_of(TfCall *call, const TfValue *resource, xmlDoc *definition);

/* The same without a call, for any stylesheet. It can read files, but not write any or use the
 * network. */
char *stylesheet_transform(const char *stylesheet, xmlDoc *input, GError **error);
