/* How cloud-init's progress and the default routes are read from files in the guest. */
#include "hypervisors/agent/backoff.h"
#include "hypervisors/agent/cloud-init.h"
#include "hypervisors/agent/routes.h"
#include "support.h"
#include "util/reason.h"

#include <string.h>

#define RUN "/run/cloud-init/"
#define INSTANCE "/var/lib/cloud/instance/"
#define CLEAN_RESULT "{\"v1\": {\"errors\": []}}"
#define FINISHED RUN "result.json", CLEAN_RESULT
#define INSTALLED "/etc/cloud/cloud.cfg", ""
#define SWITCHED_OFF INSTALLED, "/etc/cloud/cloud-init.disabled", ""
#define BOOT(id) "/proc/sys/kernel/random/boot_id", id
#define ORDER(settings) RUN "combined-cloud-config.json", "{\"power_state\": {" settings "}}"
#define REBOOT "\"mode\": \"reboot\""
#define CONFIGURATION(settings) RUN "combined-cloud-config.json", "{" settings "}"
#define WILL_WRITE_BOOT_FINISHED \
    CONFIGURATION("\"cloud_final_modules\": [\"scripts_user\", [\"final-message\", \"always\"]]"), \
        "/var/lib/cloud/data/instance-id", "web"
#define REBOOTS_FOR_PACKAGES CONFIGURATION("\"package_reboot_if_required\": true")
#define SIGNALLED "/run/cloud-init/result.json", "{\"v1\": {\"errors\": [\"sys.exit(1) called\"]}}"

/* The files of a guest that booted at the time 1000, and whose cloud-init ordered a reboot at
 * `time`. */
#define ORDERED_AT(time, uptime) \
    INSTANCE "sem/config_power_state_change", "77: " time "\n", "/proc/stat", \
        "cpu 1\nbtime 1000\n", "/proc/uptime", uptime " 1.0\n"

/* Supplies the files one at a time, as the agent would. pairs has paths and their texts. */
static bool supply_wanted(GuestFiles *files, const char *const *pairs)
{
    const char *path = g_steal_pointer(&files->wanted);
    if (!path)
        return false;

    while (*pairs && strcmp(*pairs, path) != 0)
        pairs += 2;
    g_hash_table_insert(files->known, (char *)path, *pairs ? (char *)pairs[1] : NULL);
    return true;
}

/* Returns "finished" followed by the first warning, or else the reason followed by the message. */
static char *judge(const char *const *pairs, CloudInitState *memory, int second)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    GuestFiles files = { known, NULL };

    for (;;) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Observation) seen =
            cloud_init_judge(&files, memory, (int64_t)second * G_USEC_PER_SEC, &error);
        if (supply_wanted(&files, pairs))
            continue;
        if (!seen)
            return g_strconcat(reason_name(error_reason(error)), " ", error->message, NULL);
        return g_strconcat("finished ", seen->warnings->len ? seen->warnings->pdata[0] : "", NULL);
    }
}

static void assert_judged(const char *const *pairs, CloudInitState *memory, int second,
                          const char *pattern)
{
    g_autofree char *outcome = judge(pairs, memory, second);
    if (!g_pattern_match_simple(pattern, outcome))
        g_error("\"%s\" does not match \"%s\"", outcome, pattern);
}

typedef struct {
    const char *path;
    const char *outcome;
    const char *files[13];
} Case;

static const Case cases[] = {
    { "/cloud-init/finished", "finished ", { FINISHED } },
    { "/cloud-init/warning",
      "finished cloud-init: old key",
      { FINISHED, RUN "status.json",
        "{\"v1\": {\"init\": {\"recoverable_errors\": {\"DEPRECATED\": [\"old key\"]}}}}" } },
    { "/cloud-init/failed",
      "cloud-init-failed *runcmd; ntp*",
      { RUN "result.json", "{\"v1\": {\"errors\": [\"runcmd\", \"ntp\"]}}" } },
    { "/cloud-init/garbled", "bad-reply *", { RUN "result.json", "{\"v1\": 5}" } },
    { "/cloud-init/running",
      "cloud-init-running *modules-final*",
      { RUN "status.json", "{\"v1\": {\"stage\": \"modules-final\"}}",
        "/etc/cloud/cloud-init.disabled", "" } },
    { "/cloud-init/templates-result",
      "cloud-init-running *not started*",
      { INSTALLED, "/var/lib/cloud/data/result.json", CLEAN_RESULT,
        "/var/lib/cloud/instance/boot-finished", "" } },
    { "/cloud-init/no-data-source",
      "unsupported *switched off*",
      { INSTALLED, RUN "disabled", "" } },
    { "/cloud-init/kernel-option",
      "unsupported *switched off*",
      { INSTALLED, "/proc/cmdline", "ro cloud-init=disabled" } },
    { "/cloud-init/absent", "unsupported *not installed*", { NULL } },
    { "/cloud-init/bsd",
      "finished ",
      { "/usr/local/etc/cloud/cloud.cfg", "", "/var/run/cloud-init/result.json", CLEAN_RESULT } },
    { "/cloud-init/openbsd",
      "finished ",
      { INSTALLED, "/var/run/cloud-init/result.json", CLEAN_RESULT } },
    { "/cloud-init/openbsd-running",
      "cloud-init-running *stage: init*",
      { INSTALLED, "/var/run/cloud-init/status.json", "{\"v1\": {\"stage\": \"init\"}}" } },
    { "/cloud-init/openbsd-no-data-source",
      "unsupported *switched off*",
      { INSTALLED, "/var/run/cloud-init/disabled", "" } },

    { "/interrupted/with-an-error", "cloud-init-running *halfway*", { SIGNALLED } },
    { "/interrupted/silently",
      "cloud-init-running *halfway*",
      { FINISHED, WILL_WRITE_BOOT_FINISHED } },
    { "/interrupted/for-packages",
      "cloud-init-running *halfway*",
      { FINISHED, REBOOTS_FOR_PACKAGES, "/var/run/reboot-required", "" } },
    { "/interrupted/not-for-packages", "finished ", { FINISHED, REBOOTS_FOR_PACKAGES } },
    { "/interrupted/not-at-all",
      "finished ",
      { FINISHED, WILL_WRITE_BOOT_FINISHED, INSTANCE "boot-finished", "" } },
    { "/interrupted/long-ago",
      "cloud-init-failed *sys.exit*",
      { SIGNALLED, (RUN "status.json"), "{\"v1\": {\"modules-final\": {\"finished\": 20.5}}}",
        "/proc/uptime", "900.0 1.0" } },

    { "/power-state/due",
      "cloud-init-running *reboot*",
      { FINISHED, ORDER(REBOOT), ORDERED_AT("1020.5", "60") } },
    { "/power-state/done", "finished ", { FINISHED, ORDER(REBOOT), ORDERED_AT("990", "20") } },
    { "/power-state/not-asked-for", "finished ", { FINISHED, ORDERED_AT("1020", "21") } },
    { "/power-state/called-off",
      "finished ",
      { FINISHED, ORDER(REBOOT), ORDERED_AT("1020", "900") } },
    { "/power-state/delayed",
      "cloud-init-running *",
      { FINISHED, ORDER(REBOOT ", \"delay\": \"+30\""), ORDERED_AT("1020", "900") } },
    { "/power-state/condition-false",
      "finished ",
      { FINISHED, ORDER(REBOOT ", \"condition\": false"), ORDERED_AT("1020", "21") } },
    { "/power-state/command-said-no",
      "finished ",
      { FINISHED, ORDER(REBOOT ", \"condition\": \"test -f x\""), ORDERED_AT("1020", "60") } },
    { "/power-state/before-23.3",
      "cloud-init-running *",
      { FINISHED, INSTANCE "cloud-config.txt",
        "#cloud-config\n---\npower_state:\n    mode: reboot\nx:\n    condition: false\n...\n",
        ORDERED_AT("1020", "60") } },
};

static void test_case(const void *data)
{
    const Case *row = data;
    CloudInitState memory = { 0 };

    assert_judged(row->files, &memory, 1, row->outcome);
    cloud_init_state_clear(&memory);
}

static void test_boots_are_told_apart(void)
{
    CloudInitState memory = { 0 };

    assert_judged((const char *[]){ FINISHED, ORDER(REBOOT), BOOT("a"), NULL }, &memory, 1,
                  "cloud-init-running *");
    assert_judged((const char *[]){ FINISHED, ORDER(REBOOT), BOOT("b"), NULL }, &memory, 2,
                  "finished ");
    assert_judged((const char *[]){ BOOT("b"), NULL }, &memory, 3, "finished ");
    assert_judged((const char *[]){ INSTALLED, BOOT("c"), NULL }, &memory, 4,
                  "cloud-init-running *");
    cloud_init_state_clear(&memory);
}

static void test_switching_off_before_the_ordered_reboot(void)
{
    const char *const switched_off[] = { SWITCHED_OFF, BOOT("b"), NULL };
    CloudInitState memory = { 0 };

    assert_judged((const char *[]){ FINISHED, ORDER(REBOOT), BOOT("a"), NULL }, &memory, 1,
                  "cloud-init-running *");
    assert_judged(switched_off, &memory, 2, "finished ");
    assert_judged(switched_off, &memory, 3, "finished ");
    assert_judged((const char *[]){ SWITCHED_OFF, BOOT("c"), NULL }, &memory, 4, "unsupported *");
    cloud_init_state_clear(&memory);
}

static void test_order_to_reboot_after_an_interruption(void)
{
    CloudInitState memory = { 0 };

    assert_judged((const char *[]){ SIGNALLED, BOOT("a"), NULL }, &memory, 1, "*halfway*");
    assert_judged((const char *[]){ FINISHED, ORDER(REBOOT), BOOT("b"), NULL }, &memory, 2,
                  "*power_state*");
    cloud_init_state_clear(&memory);
}

static void test_interruption_without_a_reboot(void)
{
    const char *const signalled[] = { SIGNALLED, NULL };
    CloudInitState memory = { 0 };

    assert_judged(signalled, &memory, 1, "*halfway*");
    assert_judged(signalled, &memory, 120, "*halfway*");
    assert_judged(signalled, &memory, 121, "cloud-init-failed *");
    cloud_init_state_clear(&memory);
}

static void test_backoff(void)
{
    g_autoptr(GError) running = g_error_new(REASON_ERROR, REASON_CLOUD_INIT_RUNNING, "Running.");
    g_autoptr(GError) silent = g_error_new(REASON_ERROR, REASON_AGENT_SILENT, "Silent.");
    const int64_t step = G_USEC_PER_SEC / 4;
    Backoff backoff = { 0 };
    unsigned n_questions = 0;
    int64_t now = step;

    for (; now <= (int64_t)300 * G_USEC_PER_SEC; now += step) {
        if (backoff_is_pausing(&backoff, now))
            continue;
        g_assert_cmpint(now - backoff.asked_at, <=, (int64_t)4 * G_USEC_PER_SEC);
        backoff_note_answer(&backoff, NULL, running, now);
        n_questions++;
    }
    g_assert_cmpuint(n_questions, <, 100);

    backoff_note_answer(&backoff, NULL, silent, now);
    g_assert_false(backoff_is_pausing(&backoff, now));
    backoff_reset(&backoff);
}

#define ZEROS "00000000000000000000000000000000"

static void test_route_tables(void)
{
    static const char *const pairs[] = {
        "/proc/net/route",
        "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n"
        "eth0\t0002A8C0\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\t0\t0\n"
        "tun0\t00000000\t0100080A\t0003\t0\t0\t0\t00000080\t0\t0\t0\n"
        "eth1\t00000000\t0102A8C0\t0003\t0\t0\t100\t00000000\t0\t0\t0\nbroken\n",
        "/proc/net/ipv6_route",
        ZEROS " 00 " ZEROS " 00 fe800000000000000000000000000001 400 0 0 00450003 eth0\n" ZEROS
              " 00 " ZEROS " 00 " ZEROS " ffffffff 1 0 00200200 lo",
        NULL,
    };
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    GuestFiles files = { known, NULL };
    g_autoptr(Observation) routes = NULL;

    do {
        g_clear_pointer(&routes, observation_unref);
        routes = routes_from_files(&files, NULL);
    } while (supply_wanted(&files, pairs));

    g_autoptr(Observation) expected = observation_new();
    observation_add_gateway(expected, FAMILY_IPV4, "eth1", NULL);
    observation_add_gateway(expected, FAMILY_IPV6, "eth0", NULL);
    g_assert_true(observation_equal(routes, expected));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(cases, test_case);
    g_test_add_func("/power-state/by-boot-id", test_boots_are_told_apart);
    g_test_add_func("/power-state/switched-off", test_switching_off_before_the_ordered_reboot);
    g_test_add_func("/interrupted/then-ordered", test_order_to_reboot_after_an_interruption);
    g_test_add_func("/interrupted/no-reboot", test_interruption_without_a_reboot);
    g_test_add_func("/cloud-init/backoff", test_backoff);
    g_test_add_func("/routes/tables", test_route_tables);
    return g_test_run();
}
