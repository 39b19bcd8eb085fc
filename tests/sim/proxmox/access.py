"""The simulated cluster's users, API tokens, login tickets and privileges."""

import base64
import secrets
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import unquote

from ..background import on_loop
from .errors import ApiError, TransportError

ROOT = "root@pam"
AUDITOR = ("VM.Audit", "VM.GuestAgent.Audit", "Sys.Audit", "Datastore.Audit", "Pool.Audit")
"""The role PVEAuditor. Only from release 9 does it cover agent calls."""

_TICKET_LIFETIME = 7200
_PRIVILEGES = {
    "Datastore": "Allocate AllocateSpace AllocateTemplate Audit",
    "Pool": "Allocate Audit",
    "SDN": "Allocate Audit Use",
    "Sys": "AccessNetwork Audit Console Modify PowerMgmt Syslog",
    "User": "Modify",
    "VM": "Allocate Audit Backup Clone Console Migrate Monitor PowerMgmt Snapshot",
    "VM.Config": "CDROM CPU Cloudinit Disk HWType Memory Network Options",
    "VM.GuestAgent": "Audit FileRead FileSystemMgmt FileWrite Unrestricted",
}


@dataclass
class Account:
    """A user or an API token. A token has no more privileges than `user`, who owns it."""

    name: str
    secret: str
    user: "Account | None" = None
    totp: str | None = None
    grants: dict = field(default_factory=dict)

    def granted(self, path):
        """The grant on the nearest path at or above this one."""
        while path not in self.grants and path != "/":
            path = path.rpartition("/")[0] or "/"
        return self.grants.get(path, frozenset())


class Access:
    """Holds the accounts, and checks logins. `privileges=None` means all that the release has."""

    def __init__(self, release):
        self.accounts = {}
        self._release = release
        self._tickets = {}
        self._csrf_tokens = {}
        self._clock_offset = 0
        missing = "VM.Monitor" if release.since(9) else "VM.GuestAgent"
        names = (f"{g}.{name}" for g, names in _PRIVILEGES.items() for name in names.split())
        self.all_privileges = frozenset(name for name in names if not name.startswith(missing))

    @on_loop
    def add_user(self, name, password, privileges=None, path="/", totp=None):
        """With `totp`, a login needs that code as its second factor."""
        self.accounts[name] = Account(name, password, totp=totp)
        self.grant(name, privileges, path)

    @on_loop
    def add_token(self, name, privileges=None, path="/"):
        """Gives "USER@REALM!NAME=SECRET". A user that does not exist yet gets every privilege."""
        owner = name.partition("!")[0]
        if owner not in self.accounts:
            self.add_user(owner, secrets.token_hex())
        self.accounts[name] = Account(name, str(uuid.uuid4()), self.accounts[owner])
        self.grant(name, privileges, path)
        return f"{name}={self.accounts[name].secret}"

    @on_loop
    def grant(self, name, privileges, path="/"):
        """Replaces what a user or token has on a path and below it."""
        wanted = self.all_privileges if privileges is None else privileges
        self.accounts[name.partition("=")[0]].grants[path] = self.all_privileges & set(wanted)

    @on_loop
    def advance_clock(self, seconds=_TICKET_LIFETIME + 1):
        """Ages all tickets; by default, until they have expired."""
        self._clock_offset += seconds

    def forget_path(self, path):
        for account in self.accounts.values():
            account.grants.pop(path, None)

    def privileges(self, account, path, pool=None):
        if account.name == ROOT:
            return self.all_privileges
        held = account.granted(path)
        if pool:
            held = held | account.granted(f"/pool/{pool}")
        return held & self.privileges(account.user, path, pool) if account.user else held

    def authenticate(self, method, headers):
        """Returns the account whose token or ticket is in a request's headers."""
        authorization = headers.get("authorization", "")
        if authorization.startswith("PVEAPIToken"):
            return self._check_token(unquote(authorization[len("PVEAPIToken=") :]))
        for part in [*headers.get("cookie", "").split(";"), authorization]:
            name, _, ticket = part.strip().partition("=")
            if name == "PVEAuthCookie" and ticket:
                return self._check_ticket(unquote(ticket), method, headers)
        raise TransportError("No ticket", 401)

    def log_in(self, name, password, otp=None, challenge=None):
        account = self.accounts.get(name)
        if not account or account.user:
            raise ApiError("authentication failure", 401)
        if challenge:
            half_done = self._holder(self._tickets, challenge) is account and "!tfa!" in challenge
            accepted = half_done and password == f"totp:{account.totp}"
        elif password == account.secret and account.totp and not otp:
            return {**self._issue(account, "!tfa!%7B%22totp%22%3Atrue%7D"), "NeedTFA": 1}
        elif password == account.secret:
            accepted = not account.totp or otp == account.totp
        else:
            accepted = self._holder(self._tickets, password) is account and "!tfa!" not in password
        if not accepted:
            raise ApiError("authentication failure", 401)
        return {**self._issue(account, name), "cap": {}}

    def _now(self):
        return int(time.time() + self._clock_offset)

    def _issue(self, account, subject):
        now = self._now()
        signature = base64.b64encode(secrets.token_bytes(256)).decode()
        ticket = f"PVE:{subject}:{now:08X}::{signature}"
        csrf_token = f"{now:08X}:{base64.b64encode(secrets.token_bytes(32)).decode().rstrip('=')}"
        self._tickets[ticket] = self._csrf_tokens[csrf_token] = (account, now)
        return {"username": account.name, "ticket": ticket, "CSRFPreventionToken": csrf_token}

    def _holder(self, issued, text):
        account, since = issued.get(text, (None, 0))
        return account if self._now() - since < _TICKET_LIFETIME else None

    def _refusal(self, old_text):
        return TransportError("Authentication failed!" if self._release.since(9) else old_text, 401)

    def _check_token(self, text):
        name, _, secret = text.rpartition("=")
        owner, _, token = name.partition("!")
        if not token:
            raise self._refusal("no tokenid specified")
        if owner not in self.accounts:
            raise self._refusal(f"no such user ('{owner}')")
        if name not in self.accounts:
            raise self._refusal(f"no such token '{token}' for user '{owner}'")
        if self.accounts[name].secret != secret:
            raise self._refusal("invalid token value!")
        return self.accounts[name]

    def _check_ticket(self, ticket, method, headers):
        account = self._holder(self._tickets, ticket)
        if not account or "!tfa!" in ticket:
            raise self._refusal("permission denied - invalid PVE ticket")
        csrf_token = headers.get("csrfpreventiontoken")
        if method != "GET" and self._holder(self._csrf_tokens, csrf_token) is not account:
            raise TransportError("Permission denied - invalid csrf token", 401)
        return account
