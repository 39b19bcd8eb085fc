"""Checks parameters and property strings, with the server's error texts."""

import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .errors import ParameterError

_SHAPES = {"integer": r"[+-]?\d+", "number": r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"}
_SHAPES["boolean"] = "[01]"
_BOOLEAN_WORDS = {"on": "1", "yes": "1", "true": "1", "off": "0", "no": "0", "false": "0"}
_UNITS = {"T": 1 << 40, "G": 1 << 30, "M": 1 << 20, "K": 1 << 10}


@dataclass(frozen=True)
class Value:
    """What one parameter may be. `format` raises ValueError for a text that it refuses."""

    type: str = "string"
    minimum: float | None = None
    maximum: float | None = None
    max_length: int | None = None
    choices: tuple = ()
    pattern: str | None = None
    format: Callable | None = None
    is_required: bool = False
    first_release: tuple = (7,)

    @property
    def required(self):
        return replace(self, is_required=True)

    def since(self, *release):
        return replace(self, first_release=release)

    def find_flaw(self, text, release):
        if self.type == "array":
            return None
        if not isinstance(text, str):
            return f"type check ('{self.type}') failed - got ARRAY"
        if self.type in _SHAPES and not re.fullmatch(_SHAPES[self.type], text):
            return f"type check ('{self.type}') failed - got '{text}'"
        return self._format_flaw(text, release) or self._range_flaw(text)

    def _format_flaw(self, text, release):
        try:
            if isinstance(self.format, Properties):
                self.format.check(text, release)
            elif self.format:
                self.format(text)
        except ValueError as error:
            return f"invalid format - {error}\n"
        if self.pattern and not re.fullmatch(self.pattern, text):
            return "value does not match the regex pattern"
        return None

    def _range_flaw(self, text):
        if self.max_length is not None and len(text) > self.max_length:
            return f"value may only be {self.max_length} characters long"
        if self.maximum is not None and float(text) > self.maximum:
            return f"value must have a maximum value of {self.maximum}"
        if self.minimum is not None and float(text) < self.minimum:
            return f"value must have a minimum value of {self.minimum}"
        if self.choices and text not in self.choices:
            choices = ", ".join(self.choices)
            return f"value '{text}' does not have a value in the enumeration '{choices}'"
        return None


def integer(minimum=None, maximum=None):
    return Value("integer", minimum, maximum)


def number(minimum=None, maximum=None):
    return Value("number", minimum, maximum)


def one_of(words):
    return Value(choices=tuple(words.split()))


def matching(pattern):
    return Value(pattern=pattern)


def formatted(pattern, complaint):
    """Returns a Value that must match the pattern, and that has an error text of its own."""

    def check(text):
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(complaint.format(text))

    return Value(format=check)


def list_of(value):
    def check(text):
        for item in split_list(text):
            value.format(item)

    return Value(format=check)


def address(version=None, prefix=False, words=""):
    """An IP address, with or without a prefix length, or else one of some words."""

    def check(text):
        if text in words.split():
            return
        try:
            parsed = ipaddress.ip_interface(text)
        except ValueError:
            parsed = None
        if not parsed or ("/" in text) != prefix or version not in (None, parsed.version):
            family = f"ipv{version}" if version else "IP"
            what = "network configuration" if prefix else "address"
            raise ValueError(f"value does not look like a valid {family} {what}")

    return Value(format=check)


def split_list(text):
    return [item for item in re.split(r"[,;\s\0]+", text or "") if item]


def find_flaws(values, table, release):
    flaws = {}
    for name, text in values.items():
        if name not in table or not release.since(*table[name].first_release):
            flaws[name] = (
                "property is not defined in schema and the schema does not allow "
                "additional properties"
            )
        elif flaw := table[name].find_flaw(text, release):
            flaws[name] = flaw
    for name, value in table.items():
        if value.is_required and name not in values:
            flaws[name] = "property is missing and it is not optional"
    return flaws


def check_parameters(values, table, release):
    if flaws := find_flaws(values, table, release):
        raise ParameterError(flaws)


@dataclass(frozen=True, eq=False)
class Properties:
    """The format of a property string: "bare,key=value,..."."""

    keys: dict
    default_key: str | None = None
    aliases: dict = field(default_factory=dict)
    key_is_value_of: str | None = None
    """The key that takes an alias's name as its value: "virtio=MAC" also sets "model"."""

    @property
    def value(self):
        return Value(format=self)

    def parse(self, text):
        result = {}
        for part in filter(str.strip, text.split(",")):
            key, equals, value = part.partition("=")
            if not equals and not self.default_key:
                raise ValueError("value without key, but schema does not define a default key")
            if not equals:
                key, value = self.default_key, part
            elif not key or not value:
                raise ValueError("missing key in comma-separated list property")
            if key in self.aliases and self.key_is_value_of:
                self._store(result, self.key_is_value_of, key)
            self._store(result, self.aliases.get(key, key), value)
        return result

    def _store(self, result, key, value):
        if key in result:
            raise ValueError(f"duplicate key in comma-separated list property: {key}")
        if key in self.keys and self.keys[key].type == "boolean":
            value = _BOOLEAN_WORDS.get(value.lower(), value)
        result[key] = value

    def check(self, text, release):
        values = self.parse(text)
        for part in text.split(","):
            if part.lower() in _BOOLEAN_WORDS and not release.since(9):
                values[self.default_key] = part
        if flaws := find_flaws(values, self.keys, release):
            raise ValueError("\n".join(["format error", *(f"{k}: {v}" for k, v in flaws.items())]))

    def print(self, values):
        rest = dict(values)
        first = [rest.pop(self.default_key)] if self.default_key in rest else []
        if self.key_is_value_of and (combined := next(iter(self.aliases.values()))) in rest:
            first = [f"{first[0]}={rest.pop(combined)}"]
        return ",".join([*first, *(f"{key}={rest[key]}" for key in sorted(rest))])


def parse_size(text):
    return int(float(text.rstrip("KMGT")) * _UNITS.get(text[-1], 1))


def print_size(size):
    return next((f"{size // n}{unit}" for unit, n in _UNITS.items() if size % n == 0), str(size))


TEXT = Value()
BOOLEAN = Value("boolean")
ARRAY = Value("array")
VMID = integer(100, 999999999)
DIGEST = Value(max_length=40)
_LABEL = r"[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?"
NODE = formatted(_LABEL, "value does not look like a valid node name")
DNS_NAME = formatted(rf"({_LABEL}\.)*{_LABEL}", "value does not look like a valid DNS name")
CONFIG_ID = formatted(r"(?i)[a-z][a-z0-9_-]+", "invalid configuration ID '{}'")
STORAGE_ID = formatted(
    r"(?i)[a-z][a-z0-9_.-]*[a-z0-9]", "storage ID '{}' contains illegal characters"
)
POOL_ID = formatted(r"[\w.-]+(/[\w.-]+){0,2}", "pool name '{}' contains invalid characters")
VOLUME_ID = formatted(r"(?i)[a-z][a-z0-9_.-]*[a-z0-9]:.+", "unable to parse volume ID '{}'")
URL_ENCODED = formatted(r"[-%\w.!~*'()]*", "invalid urlencoded string: {}")
