/* Declares the blocks of Telmate's schema that this provider does not implement. */
#include "terraform/providers/telmate/vm/refused-schema.h"

#include "terraform/providers/telmate/resources.h"
#include "terraform/providers/telmate/vm/drive-schema.h"

enum {
    PCI_SLOTS = 16,
    USB_SLOTS = 5,
};

/* clang-format off */
#define PCI_ROWS \
    UNUSED_ROW("device_id", &tf_string), \
    UNUSED_ROW("mapping_id", &tf_string), \
    UNUSED_ROW("mdev", &tf_string), \
    UNUSED_ROW("pcie", &tf_bool), \
    UNUSED_ROW("primary_gpu", &tf_bool), \
    UNUSED_ROW("raw_id", &tf_string), \
    UNUSED_ROW("rombar", &tf_bool), \
    UNUSED_ROW("sub_device_id", &tf_string), \
    UNUSED_ROW("sub_vendor_id", &tf_string), \
    UNUSED_ROW("vendor_id", &tf_string)
/* clang-format on */

const TfAttribute telmate_hostpci_attributes[] = {
    UNUSED_ROW("host", &tf_string),
    UNUSED_ROW("pcie", &tf_int),
    UNUSED_ROW("rombar", &tf_int),
    { 0 },
};

const TfAttribute telmate_pci_attributes[] = { UNUSED_ROW("id", &tf_int), PCI_ROWS, { 0 } };

const TfAttribute telmate_rng_attributes[] = {
    UNUSED_ROW("limit", &tf_int),
    UNUSED_ROW("period", &tf_int),
    UNUSED_ROW("source", &tf_string),
    { 0 },
};

static const TfAttribute pci_device_attributes[] = { PCI_ROWS, { 0 } };

static const TfAttribute pci_slot_attributes[] = {
    UNUSED_ROW("mapping", TF_BLOCK_LIST(pci_device_attributes)),
    UNUSED_ROW("raw", TF_BLOCK_LIST(pci_device_attributes)),
    { 0 },
};

static const TfAttribute usb_device_attributes[] = {
    UNUSED_ROW("device_id", &tf_string),
    UNUSED_ROW("mapping_id", &tf_string),
    UNUSED_ROW("port_id", &tf_string),
    UNUSED_ROW("usb3", &tf_bool),
    { 0 },
};

static const TfAttribute usb_slot_attributes[] = {
    UNUSED_ROW("device", TF_BLOCK_LIST(usb_device_attributes)),
    UNUSED_ROW("mapping", TF_BLOCK_LIST(usb_device_attributes)),
    UNUSED_ROW("port", TF_BLOCK_LIST(usb_device_attributes)),
    UNUSED_ROW("spice", TF_BLOCK_LIST(usb_device_attributes)),
    { 0 },
};

const TfType *telmate_pcis_type(void)
{
    return telmate_slots_type("pci", PCI_SLOTS, pci_slot_attributes, NULL);
}

const TfType *telmate_usbs_type(void)
{
    return telmate_slots_type("usb", USB_SLOTS, usb_slot_attributes, NULL);
}
