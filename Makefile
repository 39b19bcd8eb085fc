# The everyday commands; Meson does the building. docs/development/testing.md explains them.

MESON_FLAGS ?=
VERSION = $(shell sed -n "s/^  version: '\(.*\)',/\1/p" meson.build)
PYTHON = /usr/bin/python3

setup_build =
setup_build-sanitized = -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=g
setup_build-archive = --prefix=/ --libdir=lib -Dstrip=true -Dtests=false -Darchive=true
setup_build-demo = -Dproxmox=disabled -Dvsphere=disabled -Dterraform=disabled -Dtests=false

.PHONY: all build build-sanitized build-demo demo test test-long lint bench clean
.PHONY: install install-provider uninstall deb dist build-archive archive release

all: build

build build-sanitized build-demo build-archive:
	@test -f $@/build.ninja || meson setup $@ $(setup_$@) $(MESON_FLAGS) || \
		{ echo "If something is missing: scripts/install-packages base build" >&2; exit 1; }
	@ninja -C $@

demo:
	@scripts/install-packages base lab
	@$(MAKE) --no-print-directory build-demo
	@tests/lab/run $(PYTHON) -m lab.demo build-demo/guestip

test:
	@scripts/install-packages base build lab test
	@scripts/with-tools terraform scripts/check.py test

test-long:
	@scripts/install-packages base build lab test long deb
	@scripts/with-tools terraform scripts/check.py long

lint:
	@scripts/install-packages base build lint
	@scripts/with-tools linters scripts/check.py lint

bench:
	@scripts/install-packages base build lab test
	@$(MAKE) --no-print-directory build
	PYTHONPATH=tests:tests/e2e scripts/with-tools terraform $(PYTHON) -m bench $(ARGS)

# make passes PREFIX and DESTDIR on in the environment.
install uninstall:
	@scripts/install $@

install-provider:
	@PREFIX=$${PREFIX:-$$([ "$$(id -u)" = 0 ] || echo ~/.local)} scripts/install install

deb:
	@scripts/install-packages base build deb
	@scripts/build-deb

dist:
	@git diff --quiet HEAD || echo "WARNING: changes that are not committed are left out." >&2
	@mkdir -p build-dist
	git archive --prefix=guestip-$(VERSION)/ -o build-dist/guestip-$(VERSION).tar.gz HEAD

archive:
	@scripts/install-packages base build
	@$(MAKE) --no-print-directory build-archive
	@scripts/build-archive.py build-archive build-dist

release:
	@scripts/build-release $(VERSION)

clean:
	rm -rf build build-sanitized build-demo build-deb build-dist build-fuzz build-threads
	rm -rf build-archive
	rm -rf .mypy_cache .pytest_cache .ruff_cache
