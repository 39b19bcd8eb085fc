/* The blocks of Telmate's schema that this provider does not implement. They are declared so that
 * a state which has them opens, and a configuration which uses them is refused by name. */
#pragma once

#include "terraform/plugin/tables.h"

extern const TfAttribute telmate_hostpci_attributes[];
extern const TfAttribute telmate_pci_attributes[];
extern const TfAttribute telmate_rng_attributes[];

const TfType *telmate_pcis_type(void);
const TfType *telmate_usbs_type(void);
