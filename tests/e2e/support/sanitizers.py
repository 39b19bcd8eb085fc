"""Collects what ASan, LeakSanitizer, UBSan and TSan report, from any process of a test."""

import os
import re

# GCC's UBSan ignores log_path when ASan is linked too, so standard error is searched as well.
REPORT = re.compile(r"^\S+:\d+:\d+: runtime error: |^SUMMARY: \w+Sanitizer", re.MULTILINE)

DEFAULTS = {
    # LeakSanitizer can misread a loaded module's thread-local storage, and crash at exit.
    "ASAN_OPTIONS": "detect_stack_use_after_return=1:intercept_tls_get_addr=0",
    "LSAN_OPTIONS": "print_suppressions=0",
    "TSAN_OPTIONS": "halt_on_error=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
}


class Sanitizers:
    def __init__(self, folder):
        self._folder = folder

    def environment(self):
        """The variables that send reports here. The caller's own options override the defaults."""
        variables = {"G_SLICE": "always-malloc"}  # or GLib's pools would hide leaks
        for name, defaults in DEFAULTS.items():
            options = [defaults, os.environ.get(name), f"log_path={self._folder}/report"]
            variables[name] = ":".join(filter(None, options))
        return variables

    def reports(self):
        """The reports so far. A process that was killed during its leak check leaves none."""
        logs = (path.read_text(errors="replace") for path in sorted(self._folder.iterdir()))
        return [log for log in logs if REPORT.search(log) or "ERROR: " in log]
