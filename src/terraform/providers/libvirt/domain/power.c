/* Starting and stopping a domain. */
#include "terraform/providers/libvirt/domain/power.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/prerequisites.h"
#include "terraform/providers/libvirt/domain/schema.h"

enum {
    SHUTDOWN_POLL_MS = 50,
    POLLS_PER_REQUEST = 40,
    REQUESTS_PER_AGENT_REQUEST = 5,
};

/* When a domain cannot start, libvirt's message names the file or device that is missing. This
 * returns the path of the attribute that has that value, or NULL. */
static const char *attribute_named_in(TfCall *call, const char *message)
{
    static const char *const attributes[][2] = {
        { NICS, "network_name" }, { NICS, "bridge" },         { NICS, "vepa" },
        { NICS, "private" },      { NICS, "macvtap" },        { NICS, "passthrough" },
        { "disk", "file" },       { "disk", "block_device" }, { "filesystem", "source" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        for (size_t j = 0; j < tf_count(call->state, attributes[i][0]); j++) {
            const TfValue *block = tf_item(call->state, attributes[i][0], j);
            const char *text = tf_get_nonempty(block, attributes[i][1]);

            if (text && strstr(message, text))
                return tf_path_in(call, block, attributes[i][1]);
        }
    }
    return NULL;
}

static bool try_to_start(TfCall *call, virDomain *domain)
{
    int power = VIR_DOMAIN_NOSTATE;
    int status = virDomainGetState(domain, &power, NULL, 0);

    if (power == VIR_DOMAIN_PAUSED) {
        status = virDomainResume(domain);
    } else if (power == VIR_DOMAIN_PMSUSPENDED) {
        status = virDomainPMWakeup(domain, 0);
    } else if (status == 0 && power != VIR_DOMAIN_RUNNING) {
        if (!prerequisites_start(call, domain))
            return false;
        status = virDomainCreate(domain);
    }
    return status == 0;
}

/* This tries twice, because libvirt may still be starting the domain for an apply that was killed.
 * The first request then waits for that start, and is refused because the domain runs. */
bool power_start(TfCall *call, virDomain *domain)
{
    if (try_to_start(call, domain) ||
        (!tf_failed(call) && last_error_is(VIR_ERR_OPERATION_INVALID) &&
         try_to_start(call, domain)))
        return true;
    return !tf_failed(call) &&
           report_libvirt(call, attribute_named_in(call, virGetLastErrorMessage()),
                          "start the domain");
}

/* A guest that is still booting misses the power button, so it is pressed again and again. Some
 * guests never listen to it, so now and then the agent is asked too. */
static void request_shutdown(virDomain *domain, unsigned n_requests)
{
    const bool pressed = virDomainShutdownFlags(domain, VIR_DOMAIN_SHUTDOWN_ACPI_POWER_BTN) == 0;

    if (!pressed)
        virDomainShutdown(domain);
    else if ((n_requests + 1) % REQUESTS_PER_AGENT_REQUEST == 0)
        virDomainShutdownFlags(domain, VIR_DOMAIN_SHUTDOWN_GUEST_AGENT);
}

bool power_try_shutdown(TfCall *call, virDomain *domain)
{
    const uint64_t limit = domain_shutdown_limit(call->state);
    const gint64 start = g_get_monotonic_time();

    for (unsigned n_polls = 0;; n_polls++) {
        const uint64_t elapsed = (g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND;
        const int active = virDomainIsActive(domain);

        if (active <= 0)
            return active == 0 || report_libvirt(call, NULL, "watch the guest shut down");
        if (g_cancellable_is_cancelled(call->cancellable))
            return tf_error(call, NULL, "Interrupted", "The guest has not shut down yet.");
        if (limit > 0 && elapsed > limit)
            return false;
        if (n_polls % POLLS_PER_REQUEST == 0)
            request_shutdown(domain, n_polls / POLLS_PER_REQUEST);
        g_usleep(SHUTDOWN_POLL_MS * G_TIME_SPAN_MILLISECOND);
    }
}

bool power_shut_down(TfCall *call, virDomain *domain)
{
    if (power_try_shutdown(call, domain))
        return true;
    return !tf_failed(call) &&
           tf_error(call, NULL, "The guest did not shut down",
                    "%s was asked to shut down, and still runs after %.10g s. Its power was not "
                    "cut, so the change is pending. Shut it down yourself, or allow a longer "
                    "`shutdown` in `timeouts`, and apply again.",
                    virDomainGetName(domain), (double)domain_shutdown_limit(call->state) / 1000);
}

bool power_force_off(TfCall *call, virDomain *domain)
{
    return virDomainDestroy(domain) == 0 || last_error_is(VIR_ERR_OPERATION_INVALID) ||
           report_libvirt(call, NULL, "power the domain off");
}

bool power_set_autostart(TfCall *call, virDomain *domain)
{
    return virDomainSetAutostart(domain, tf_get_bool(call->state, "autostart")) == 0 ||
           report_libvirt(call, "autostart", "set the domain's autostart");
}
