/* H */
#pragma once

#include "terraform/plugin/value.h"
#include "util/address.h"
#include "util/xml.h"

Address network_base(Address address);
xmlDoc *network_dns_hosts(const TfValue *network);
xmlDoc *network_definition(const TfValue *network);
