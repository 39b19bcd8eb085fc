/* SOAP messages: faults, what is refused, and text that must stay text. */
#include "hypervisors/vsphere/soap.h"
#include "support.h"
#include "util/reason.h"

#include <string.h>

#define ENVELOPE(body) "<e:Envelope xmlns:e='e' xmlns:i='i'><e:Body>" body "</e:Body></e:Envelope>"
#define FAULT(type) ENVELOPE("<e:Fault><detail><f i:type='" type "'/></detail></e:Fault>")

static GError *refusal_of(const char *text)
{
    GError *error = NULL;
    g_assert_null(vsphere_soap_parse(text, strlen(text), "Login", NULL, &error));
    g_assert_nonnull(error);
    return error;
}

typedef struct {
    const char *path;
    const char *reply;
    VsphereFault fault;
    Reason reason;
} FaultCase;

static const FaultCase fault_cases[] = {
    { "/soap/fault/login", FAULT("InvalidLogin"), FAULT_INVALID_LOGIN, REASON_DENIED },
    { "/soap/fault/prefixed", FAULT("vim25:NoPermission"), FAULT_NO_PERMISSION, REASON_DENIED },
    { "/soap/fault/expired", FAULT("NotAuthenticated"), FAULT_STATE_LOST, REASON_UNREACHABLE },
    { "/soap/fault/unknown", FAULT("SystemError"), FAULT_OTHER, REASON_UNREACHABLE },
    { "/soap/fault/byte-order-mark", "\xef\xbb\xbf" FAULT("InvalidLogin"), FAULT_INVALID_LOGIN,
      REASON_DENIED },
    { "/soap/fault/bare", ENVELOPE("<e:Fault/>"), FAULT_OTHER, REASON_UNREACHABLE },
};

static void test_fault(const void *data)
{
    const FaultCase *row = data;
    g_autoptr(GError) fault = refusal_of(row->reply);
    g_autoptr(GError) error = vsphere_soap_error_to_reason(fault);

    g_assert_error(fault, VSPHERE_FAULT, (int)row->fault);
    g_assert_cmpint(error_reason(error), ==, row->reason);
    g_assert_cmpint(error->domain == PASSING_ERROR, ==, row->reason != REASON_DENIED);
}

/* The reply is start, then opening and closing that many times each, then end. */
typedef struct {
    const char *path;
    const char *words;
    const char *start;
    const char *opening;
    const char *closing;
    const char *end;
    int times;
} RefusalCase;

static const RefusalCase refusal_cases[] = {
    { "/soap/refuse/empty", "well-formed", .start = "" },
    { "/soap/refuse/bad-utf-8", "well-formed", .start = "<a>\xff</a>" },
    { "/soap/refuse/other-xml", "answer to Login", .start = "<a/>" },
    { "/soap/refuse/empty-body", "answer to Login", .start = ENVELOPE("") },
    { "/soap/refuse/entity", "DOCTYPE", .start = "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>" },
    { "/soap/refuse/64-levels-pass", "answer to Login", "", "<a>", "</a>", "", 64 },
    { "/soap/refuse/65-levels", "64 levels", "", "<a>", "</a>", "", 65 },
    { "/soap/refuse/attributes", "128 attributes", "<a", " b=''", "", "/>", 129 },
    { "/soap/refuse/elements", "1000000 elements", "<a>", "<b/>", "", "</a>", 1000000 },
};

static void test_refusal(const void *data)
{
    const RefusalCase *row = data;
    g_autoptr(GString) reply = g_string_new(row->start);

    for (int i = 0; i < 2 * row->times; i++)
        g_string_append(reply, i < row->times ? row->opening : row->closing);
    g_string_append(reply, row->end ? row->end : "");

    g_autoptr(GError) error = refusal_of(reply->str);
    g_assert_error(error, REASON_ERROR, REASON_BAD_REPLY);
    assert_contains(error->message, row->words);
}

static void test_any_text_survives(void)
{
    static const char *const pieces[] = { "<",  ">",  "&", "'", "\"",    "]]>", "\r",
                                          "\n", "\t", " ", "é", "&amp;", "a" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 0, 12); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);

        g_autoptr(GString) argument = g_string_new(NULL);
        vsphere_soap_add_text(argument, "returnval", text->str);
        g_autofree char *message =
            vsphere_soap_request("EchoResponse", "T", text->str, argument->str);
        g_autoptr(xmlDoc) reply = vsphere_soap_parse(message, strlen(message), "Echo", NULL, NULL);

        g_assert_true(vsphere_soap_can_carry(text->str));
        g_assert_nonnull(reply);
        g_assert_cmpstr(xml_text(vsphere_soap_result(reply)), ==, text->str);
    }
}

static void test_what_xml_cannot_carry(void)
{
    g_assert_false(vsphere_soap_can_carry("a\x01"));
    g_assert_false(vsphere_soap_can_carry("a\xff"));
    g_assert_false(vsphere_soap_can_carry("a\xef\xbf\xbe"));
    g_assert_false(vsphere_soap_can_carry("a\xef\xbf\xbf"));
}

static void test_every_truncation_is_refused(void)
{
    static const char whole[] = ENVELOPE("<LoginResponse><returnval>1</returnval></LoginResponse>");

    for (size_t size = 0; size < sizeof whole; size++) {
        g_autoptr(xmlDoc) reply = vsphere_soap_parse(whole, size, "Login", NULL, NULL);
        g_assert_cmpint(reply != NULL, ==, size == strlen(whole));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(fault_cases, test_fault);
    ADD_CASES(refusal_cases, test_refusal);
    g_test_add_func("/soap/any-text-survives", test_any_text_survives);
    g_test_add_func("/soap/cannot-carry", test_what_xml_cannot_carry);
    g_test_add_func("/soap/every-truncation", test_every_truncation_is_refused);
    return g_test_run();
}
