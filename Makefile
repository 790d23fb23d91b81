export PATH := $(PATH):$(HOME)/.cargo/bin:/usr/sbin

# Through `env`, because the make that macOS ships ignores the PATH above when it starts a program.
CARGO := env cargo
VENV := target/venv
LLAMA := target/llama
REAL_MODEL := $(LLAMA)/granite.gguf $(if $(shell command -v llama-server),,$(LLAMA)/server)
WITH_LLAMA := PATH="$$PATH:$(LLAMA)/server/bin" PYTHONPATH=tests/bench python3
APPLICATIONS := target/applications
# The commit of the last release, from which an upgrade must work.
RELEASED_COMMIT := 867ea20
RELEASED_SOURCE := target/released/$(RELEASED_COMMIT)
RELEASED ?= $(RELEASED_SOURCE)/target/debug/forgium
WIDGET := web/widget/dist/widget.js
NODE_BIN := tests/node_modules/.bin
TOOLS := $(VENV)/installed tests/node_modules/.package-lock.json

sources = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
WORKSPACES := Cargo.toml tests/bench/rig/Cargo.toml tests/fuzz/Cargo.toml
PYTHON_SOURCES = $(call sources,'*.py') tests/bench/run
WEB_SOURCES = $(call sources,'*.js' '*.mjs' '*.css' ':!web/widget/dist' ':!web/widget/assets/vendor')
SHELL_SOURCES = $(call sources,'*.sh') .ci/run

RUFF := $(VENV)/bin/ruff --config tests/pyproject.toml
BIOME := $(NODE_BIN)/biome check --indent-style space --line-width 120 --error-on-warnings

.PHONY: run test lint fmt widget fuzz dist release test-install test-faults test-upgrade bench bench-answers bench-llama bench-soak test-llama test-applications test-conformance bench-peers run-packages test-packages

# Forgium and a demo host on this machine. ARGS go to `forgium dev`.
run: run-packages
	$(CARGO) run --release --locked -p forgium -- dev $(ARGS)

test: $(TOOLS)
	$(CARGO) test --workspace --locked $(ARGS)

lint: $(TOOLS) tests/fuzz/Cargo.lock
	for manifest in $(WORKSPACES); do \
		$(CARGO) fmt --manifest-path $$manifest --all --check && \
		$(CARGO) clippy --manifest-path $$manifest --target-dir target --workspace --all-targets -- -D warnings || exit; \
	done
	$(RUFF) check $(PYTHON_SOURCES)
	$(RUFF) format --check $(PYTHON_SOURCES)
	$(VENV)/bin/mypy --config-file tests/pyproject.toml $(PYTHON_SOURCES)
	$(BIOME) $(WEB_SOURCES)
	$(NODE_BIN)/tsc --project tests
	node tests/widget/bundle.mjs | cmp - $(WIDGET) || { echo 'Run `make widget`.'; exit 1; }
	$(VENV)/bin/shellcheck --shell sh $(SHELL_SOURCES)

fmt: $(TOOLS)
	for manifest in $(WORKSPACES); do $(CARGO) fmt --manifest-path $$manifest --all || exit; done
	$(RUFF) format $(PYTHON_SOURCES)
	$(BIOME) --write $(WEB_SOURCES)

# The widget's bundle, which is committed so that a build needs no Node.
widget: tests/node_modules/.package-lock.json
	node tests/widget/bundle.mjs > $(WIDGET)

# A real small model, through Forgium and through a plain tool loop. The first run downloads 705 MB.
# ARGS go to tests/llama/turns.py.
test-llama: run-packages $(REAL_MODEL)
	$(CARGO) build --locked -p forgium
	$(WITH_LLAMA) tests/llama/turns.py target/debug/forgium $(LLAMA)/granite.gguf $(ARGS)

# With that model: the calls and prompt tokens of a turn, and the time to its first word.
bench-llama: release $(REAL_MODEL)
	$(WITH_LLAMA) tests/llama/waiting.py target/release/forgium $(LLAMA)/granite.gguf

# The official MCP conformance suite, against Forgium's server and its client. It needs Node 22.
test-conformance: run-packages
	npm install --prefix target/conformance --ignore-scripts --no-audit --no-fund \
		@modelcontextprotocol/conformance@0.2.0-alpha.12
	$(CARGO) build --locked -p forgium
	PYTHONPATH=tests/bench python3 tests/conformance/suite.py \
		target/debug/forgium target/conformance/node_modules/.bin/conformance

# The guides for Gitea and django-oscar-api, against those applications. Gitea is installed with micromamba.
test-applications: test-packages $(APPLICATIONS)/gitea $(APPLICATIONS)/shop/installed
	$(CARGO) build --locked -p forgium
	PYTHONPATH=tests/bench python3 tests/applications/guides.py target/debug/forgium \
		$(APPLICATIONS)/gitea/bin/gitea $(APPLICATIONS)/shop/bin/python

# The long form of the fault test. SEED picks another series.
test-faults: $(TOOLS)
	FAULTS=200 $(CARGO) test --locked -p forgium --test api -- --nocapture nothing_acknowledged_is_lost

# A rolling upgrade from the last release, which is built from this repository's history, and then
# that release's guides against this version.
test-upgrade: $(TOOLS) $(RELEASED) | $(RELEASED_SOURCE)
	RELEASED_FORGIUM=$(abspath $(RELEASED)) RELEASED_SOURCE=$(abspath $(RELEASED_SOURCE)) \
		$(CARGO) test --workspace --locked --test api -- upgrade:: manual::

$(RELEASED_SOURCE):
	mkdir -p $(@D)
	git archive --prefix $(@F)/ --output $@.tar $(RELEASED_COMMIT)
	tar -xf $@.tar -C $(@D)

$(RELEASED_SOURCE)/target/debug/forgium: | $(RELEASED_SOURCE)
	cd $(RELEASED_SOURCE) && $(CARGO) build --locked -p forgium --target-dir target

release: run-packages
	$(CARGO) build --release --locked -p forgium

# A tarball and, where dpkg is installed, a Debian package, in target/dist.
dist: release
	deploy/dist.sh target/release/forgium target/dist

# The tarball, the Debian package and `cargo install` each answer a chat, and the crates package.
test-install: dist test-packages
	tests/install.sh
	$(CARGO) package --workspace --locked

# Every feature, small and ten times larger. ARGS go to tests/bench/features.py.
bench: release tests/node_modules/.package-lock.json test-packages
	python3 tests/bench/features.py target/release/forgium $(ARGS)

# Forgium beside other agent frameworks. ARGS go to tests/bench/run.
bench-peers: release test-packages
	tests/bench/run --forgium target/release/forgium $(ARGS)

# How many true answers are shown, and how many false ones stopped. ARGS go to tests/bench/answers.py.
bench-answers: test-packages
	$(CARGO) build --locked -p forgium
	python3 tests/bench/answers.py target/debug/forgium $(ARGS)

bench-soak: release test-packages
	python3 tests/bench/soak.py target/release/forgium $(ARGS)

# Each parser under libFuzzer, which needs a C++ compiler. A failing input is left in target/fuzz.
PARSERS = $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_SECONDS = 60
FUZZ_COVERAGE := level=3 inline-8bit-counters pc-table trace-compares
fuzz: export RUSTFLAGS := -Cpasses=sancov-module $(FUZZ_COVERAGE:%=-Cllvm-args=-sanitizer-coverage-%)
fuzz: tests/fuzz/Cargo.lock
	for parser in $(PARSERS); do \
		mkdir -p target/fuzz/corpus/$$parser && \
		PARSER=$$parser $(CARGO) run --manifest-path tests/fuzz/Cargo.toml --example fuzz \
			--target host-tuple --target-dir target/fuzz -- \
			-max_total_time=$(FUZZ_SECONDS) -max_len=8000 -timeout=10 -rss_limit_mb=1024 -malloc_limit_mb=64 \
			-dict=tests/fuzz/words.dict -artifact_prefix=target/fuzz/$$parser- \
			target/fuzz/corpus/$$parser tests/fuzz/seeds/$$parser || exit; \
	done

tests/fuzz/Cargo.lock: Cargo.lock
	cp $< $@

run-packages test-packages:
	@deploy/install-packages.sh $(@:-packages=)

$(VENV)/installed: tests/requirements.txt | test-packages
	@echo "Installing Python packages in $(VENV)"
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

tests/node_modules/.package-lock.json: tests/package-lock.json | test-packages
	@echo "Installing Node packages in tests/node_modules"
	cd tests && npm ci --ignore-scripts --no-audit --no-fund

$(APPLICATIONS)/gitea:
	@echo "Installing Gitea in $@ with micromamba"
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge gitea=1.25.5

$(APPLICATIONS)/shop/installed: tests/applications/requirements.txt | test-packages
	@echo "Installing django-oscar-api in $(@D)"
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

$(LLAMA)/server:
	@echo "Installing llama.cpp in $@ with micromamba. Without micromamba, put llama-server on PATH."
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge llama.cpp=9222

$(LLAMA)/granite.gguf: tests/llama/requirements.txt tests/llama/to_gguf.py | test-packages
	@echo "Downloading granite-4.0-350m and its converter's packages to $(LLAMA)"
	python3 -m venv $(LLAMA)/venv
	$(LLAMA)/venv/bin/pip install --quiet --disable-pip-version-check -r $<
	$(LLAMA)/venv/bin/hf download ibm-granite/granite-4.0-350m \
		config.json tokenizer.json chat_template.jinja model.safetensors --local-dir $(LLAMA)/granite
	$(LLAMA)/venv/bin/python tests/llama/to_gguf.py $(LLAMA)/granite $@
