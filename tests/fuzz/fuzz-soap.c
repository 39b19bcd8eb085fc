/* Fuzzes the reading of vSphere's SOAP replies, as far as each VM's observations. The input is also
 * used as text that has to be escaped for a request. */
#include "fuzz.h"
#include "hypervisors/vsphere/inventory.h"
#include "hypervisors/vsphere/observe.h"
#include "util/reason.h"

/* Text that is put in a message comes out of a parser as the same text, and as nothing else. */
static void check_text_stays_text(const char *text)
{
    g_autoptr(GString) xml = g_string_new("<Envelope><Body><EchoResponse><returnval>");

    if (!vsphere_soap_can_carry(text) || strchr(text, '='))
        return; /* in a reply, equals signs count towards a limit */
    vsphere_soap_add_text(xml, "text", text);
    g_string_append(xml, "</returnval></EchoResponse></Body></Envelope>");

    g_autoptr(xmlDoc) echo = vsphere_soap_parse(xml->str, xml->len, "Echo", NULL, NULL);
    g_assert_nonnull(echo);
    g_assert_cmpstr(vsphere_soap_field(vsphere_soap_result(echo), "text"), ==, text);
}

static void check_machine(void *id, void *record, void *inventory)
{
    static const Topic topics[] = { TOPIC_MACHINE, TOPIC_AGENT, TOPIC_ROUTES };

    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Observation) seen = vsphere_observe(record, topics[i], &error);

        g_assert_true((seen == NULL) != (error == NULL));
        if (seen)
            assert_sound_observation(seen);
        else
            g_assert_cmpint(error_reason(error), !=, REASON_NONE);
    }
    find_result_free(vsphere_inventory_search(inventory, id));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(VsphereInventory) inventory = vsphere_inventory_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) reply = vsphere_soap_parse((const char *)data, size, "Wait", NULL, &error);

    if (reply &&
        vsphere_inventory_apply(inventory, vsphere_soap_result(reply), "details", &error)) {
        g_hash_table_foreach(inventory->machines, check_machine, inventory);
        find_result_free(vsphere_inventory_search(inventory, "w*"));
    } else {
        assert_printable(error->message);
    }
    check_text_stays_text(text);
    return 0;
}
