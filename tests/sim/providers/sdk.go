// Providers on the SDK, which speak protocol 5.

package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

type fields = map[string]*schema.Schema

func optional(kind schema.ValueType, fallback any) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true, Default: fallback}
}

func computed() *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Computed: true}
}

func blocks(members fields) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: members}}
}

// resource records the attribute that switches its wait off, at each call.
func resource(members fields, idFormat, waitSwitch string, outcome diag.Diagnostics) *schema.Resource {
	handler := func(call string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(ctx context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
			record(map[string]any{"call": call, "switch": data.Get(waitSwitch)})
			if call == "delete" {
				return nil
			}
			data.SetId(fmt.Sprintf(idFormat, data.Get("vmid")))
			return append(misbehave(ctx, data.Get("trouble").(string), call), outcome...)
		}
	}
	members["vmid"] = optional(schema.TypeInt, nil)
	members["trouble"] = optional(schema.TypeString, nil)
	return &schema.Resource{
		Schema:        members,
		CreateContext: handler("create"),
		ReadContext:   handler("read"),
		UpdateContext: handler("update"),
		DeleteContext: handler("delete"),
	}
}

func misbehave(ctx context.Context, trouble, call string) diag.Diagnostics {
	switch trouble {
	case "panic in " + call:
		panic("a panic that the test asked for")
	case "error in " + call:
		return diag.Errorf("an error that the test asked for")
	case "hang in " + call:
		fmt.Fprintln(os.Stdout, "hanging")
		<-ctx.Done()
		return diag.Errorf("stopped")
	case "output in " + call:
		// This is more than a pipe holds, so it ends only if someone reads the stream of output.
		fmt.Fprintln(os.Stdout, strings.Repeat("a line of output\n", 10000)+"the end of the output")
	}
	return nil
}

// telmateVM has the parts of Telmate/proxmox 3 that bear on a wait.
func telmateVM() *schema.Resource {
	drive := blocks(fields{"cloudinit": blocks(fields{"storage": optional(schema.TypeString, nil)})})
	return resource(fields{
		"agent":                  optional(schema.TypeInt, 0),
		"agent_timeout":          optional(schema.TypeInt, 90),
		"define_connection_info": optional(schema.TypeBool, true),
		"skip_ipv4":              optional(schema.TypeBool, false),
		"skip_ipv6":              optional(schema.TypeBool, false),
		"ipconfig0":              optional(schema.TypeString, nil),
		"description":            optional(schema.TypeString, nil),
		"power_state":            optional(schema.TypeString, "running"),
		"disk":                   blocks(fields{"type": optional(schema.TypeString, "disk")}),
		"disks":                  blocks(fields{"ide": blocks(fields{"ide2": drive})}),
		"network":                blocks(fields{"id": {Type: schema.TypeInt, Required: true}}),
		"default_ipv4_address":   computed(),
		"default_ipv6_address":   computed(),
		"ssh_host":               computed(),
		"ssh_port":               computed(),
	}, "pve1/qemu/%d", "define_connection_info", nil)
}

// oldBpgVM is like bpg/proxmox before 0.98: its NICs are blocks, and its wait has no switch.
func oldBpgVM() *schema.Resource {
	lists := &schema.Schema{Type: schema.TypeList, Elem: &schema.Schema{Type: schema.TypeString}}
	timedOut := diag.Diagnostics{{
		Severity: diag.Warning,
		Summary:  "error waiting for network interfaces from QEMU agent",
	}}
	return resource(fields{
		"started": optional(schema.TypeBool, true),
		"agent": blocks(fields{
			"enabled": optional(schema.TypeBool, false),
			"timeout": optional(schema.TypeString, "15m"),
			"trim":    optional(schema.TypeBool, false),
			"type":    optional(schema.TypeString, "virtio"),
		}),
		"network_device": blocks(fields{"model": optional(schema.TypeString, "virtio")}),
		"ipv4_addresses": {Type: schema.TypeList, Computed: true, Elem: lists},
	}, "%d", "agent.0.timeout", timedOut)
}

func serveWithSDK(name string, vm *schema.Resource, moreArguments ...string) {
	insecure := optional(schema.TypeBool, nil)
	insecure.DefaultFunc = schema.EnvDefaultFunc("PM_TLS_INSECURE", os.Getenv("SMALL_PROVIDER_INSECURE") != "")
	arguments := fields{"pm_tls_insecure": insecure}
	for _, argument := range append(moreArguments, "pm_api_url", "pm_otp") {
		arguments[argument] = optional(schema.TypeString, nil)
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
		return &schema.Provider{Schema: arguments, ResourcesMap: map[string]*schema.Resource{name: vm}}
	}})
}
