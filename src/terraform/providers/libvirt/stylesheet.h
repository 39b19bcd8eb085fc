/* The `xml { xslt = ... }` block, with which a user edits an object's XML before libvirt gets
 * it. */
#pragma once

#include "terraform/plugin/call.h"
#include "util/xml.h"

extern const TfAttribute stylesheet_attributes[];

/* The same rows, for a resource that is updated in place when its stylesheet changes. */
extern const TfAttribute stylesheet_attributes_in_place[];

#define STYLESHEET_BLOCK \
    { \
        "xml", TF_BLOCK_LIST(stylesheet_attributes), TF_OPTIONAL, \
            .max_items = 1, .doc = "Edits the XML before libvirt is given it." \
    }

/* Call it once, before any thread starts. */
void stylesheet_init(void);

bool has_stylesheet(const TfValue *resource);

/* Returns a new document: the definition, transformed by the stylesheet in the call's state if
 * there is one. */
xmlDoc *stylesheet_apply(TfCall *call, xmlDoc *definition);

/* The same, with the stylesheet in `resource`, such as call->prior. */
xmlDoc *stylesheet_apply_of(TfCall *call, const TfValue *resource, xmlDoc *definition);

/* Runs a stylesheet and returns its output. The stylesheet can read files, but it cannot write any
 * or use the network. If `input` is NULL, this only checks that the stylesheet compiles. */
char *stylesheet_transform(const char *stylesheet, xmlDoc *input, GError **error);
