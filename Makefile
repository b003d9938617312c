# `make run` and `make test` need only Python 3.11 or later: they set up .venv themselves.
PYTHON ?= python3
BIN := .venv/bin
export UV := $(CURDIR)/.tools/uv/bin/uv
export UV_PYTHON_DOWNLOADS := never

.PHONY: run test lint check-crashes check-outages check-browser check-workspace check-mcp check-mail check-screen check-model check-speech check-runtime check-deployment check-sam check-installed benchmark benchmark-recall chromium programs translations lock

run: .venv/.installed
	$(BIN)/dormouse local $(ARGS)

test: lint chromium
	$(BIN)/pytest -q -n 2 --dist loadfile --check-grants

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/dormouse gen --check

# The Chromium, fonts and KaTeX of the layer, into ~/.cache/dormouse.
chromium: .venv/.installed
	$(BIN)/python -m dormouse_cli.local.chromium

# Drives the browser tools, and the chat page and the dashboard, which need an installed Chromium or Chrome.
check-browser: chromium
	$(BIN)/pytest -q tests/browser

# The workspace layer's programs. Once they are built, `dormouse local` and the tests use them. Linux on x86-64.
ARCHIVE := .tools/workspace/programs/workspace.tar.zst
PROGRAMS := .tools/workspace/unpacked/.unpacked
programs: $(PROGRAMS)

# Whole jobs with those programs, under bubblewrap. The sandbox's pip gets its wheels from a server of the test's.
check-workspace: .venv/.installed $(PROGRAMS) .tools/wheels/.fetched
	$(BIN)/pytest -q tests/workspace_jobs

# A real node on a virtual screen. Needs Xvfb.
check-screen: .venv/.installed
	$(BIN)/pytest -q tests/screen

# MCP servers that others wrote. The layer's npx and uvx install them from a server of the test's.
check-mcp: .venv/.installed $(PROGRAMS) .tools/mcp-servers/.fetched
	$(BIN)/pytest -q tests/third_party_mcp

# Mail and calendars, against Dovecot, aiosmtpd and Radicale on loopback with TLS. Installs Dovecot on Debian and Ubuntu.
check-mail: .venv/.installed
	tests/support/accounts/install_dovecot.sh
	$(BIN)/pytest -q -n 2 --dist loadfile tests/mail_servers

# Talks to a real model. Needs llama-server on PATH, and GGUF=the file of SmolLM2-1.7B-Instruct.
check-model: .venv/.installed
	$(BIN)/pytest -q -rP tests/real_model

# Talks to a real Whisper. Needs whisper-server and ffmpeg on PATH, GGML=a model's file, and VOICE=a recording of WORDS.
check-speech: .venv/.installed
	$(BIN)/pytest -q -rP tests/real_speech

# What SAM builds, under Lambda's own runtime. Needs python3.13 on PATH, and bubblewrap. Linux on x86-64.
check-runtime: .venv/.installed .tools/sam/.installed .tools/runtime/.installed
	$(BIN)/pytest -v --durations=5 tests/runtime

# Builds with SAM and deploys into an emulator. Needs python3.13 on PATH.
check-deployment: check-sam check-installed

# Its two halves, which can run side by side: SAM alone, and `dormouse deploy`.
BY_DORMOUSE := tests/sam_deploy/test_installed.py tests/sam_deploy/test_new_account.py
check-sam: .venv/.installed .tools/sam/.installed .tools/ministack/.installed
	$(BIN)/pytest -v --durations=5 tests/sam_deploy $(addprefix --ignore=,$(BY_DORMOUSE))

check-installed: .venv/.installed .tools/sam/.installed .tools/ministack/.installed
	$(BIN)/pytest -v --durations=5 $(BY_DORMOUSE)

# Every point of the crash sweep, of which `make test` takes a few.
check-crashes: .venv/.installed
	EVERY_FAULT_POINT=1 $(BIN)/pytest -q -n 2 -rP --timeout=2400 --show-capture=stdout tests/crashes

# Every length of the outage sweep, of which `make test` takes the longest.
check-outages: .venv/.installed
	EVERY_OUTAGE=1 $(BIN)/pytest -q -n 2 tests/outages

.tools/nanobot/.installed: $(UV)
	$(UV) venv --quiet --clear --python $(BIN)/python .tools/nanobot
	$(UV) pip install --quiet --compile-bytecode --python .tools/nanobot nanobot-ai==0.3.5 'time-machine<4' 'python-telegram-bot[socks,webhooks]>=22.6,<23' 'python-socks[asyncio]<3'
	@touch $@

# All of benchmarks/, or some: make benchmark ONLY="history stop". Each fails if it misses its target.
ONLY ?= $(basename $(notdir $(wildcard benchmarks/[a-z]*.py)))
benchmark: .venv/.installed .tools/nanobot/.installed
	@status=0; for name in $(ONLY); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name || status=1; done; exit $$status

# How much of old conversations is found: make benchmark-recall DATA=a folder of them. docs/benchmarks.md has the format.
benchmark-recall: .venv/.installed
	$(BIN)/python -m benchmarks.search.recall "$(DATA)"

# After a change to a text that people read, or to a translation. docs/languages.md has the steps.
translations: .venv/.installed
	$(BIN)/python layers/build_translations.py

lock: $(UV)
	requirements/lock.sh $(ARGS)

$(UV): requirements/uv.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Dormouse needs Python 3.11 or later: make PYTHON=python3.13 ...")'
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet --disable-pip-version-check --require-hashes -r $<
	@touch $@

.venv/.installed: requirements/dev.txt pyproject.toml $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes -r $<
	$(UV) pip install --quiet --python .venv --no-deps --no-build-isolation --editable .
	@touch $@

.tools/%/.installed: requirements/%.txt $(UV)
	$(UV) venv --quiet --allow-existing --python python3.13 .tools/$*
	$(UV) pip install --quiet --python .tools/$* --compile-bytecode --require-hashes -r $<
	@touch $@

.tools/programs/.installed: layers/programs-tools.txt $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .tools/programs
	$(UV) pip install --quiet --python .tools/programs --require-hashes -r $<
	@touch $@

.tools/runtime/programs/image.tar.zst: tests/runtime/image/programs.txt layers/programs.py .tools/programs/.installed
	.tools/programs/bin/python layers/programs.py build "$(CURDIR)/$(<D)" .tools/runtime

.tools/runtime/.installed: .tools/runtime/programs/image.tar.zst requirements/runtime.txt tests/runtime/image/assemble.py | .venv/.installed
	$(BIN)/python -m tests.runtime.image.assemble $< $(@D)/root
	$(UV) pip install --quiet --python python3.13 --target $(@D)/root/var/runtime --link-mode copy --compile-bytecode \
		--python-platform x86_64-manylinux_2_34 --only-binary :all: --require-hashes -r requirements/runtime.txt
	@touch $@

$(ARCHIVE): layers/workspace/programs.txt $(wildcard layers/workspace/*.py) layers/programs.py .tools/programs/.installed
	.tools/programs/bin/python layers/programs.py build workspace .tools/workspace

$(PROGRAMS): $(ARCHIVE) | .venv/.installed
	$(BIN)/python -m dormouse.runtime.program_archive $< $(@D) /tmp/programs

.tools/wheels/.fetched: layers/documents/requirements.txt layers/pictures/requirements.txt $(UV)
	.tools/uv/bin/pip download --quiet --disable-pip-version-check --no-deps --require-hashes --only-binary=:all: \
		--python-version=3.13 $(foreach each,2_28 2_17,--platform=manylinux_$(each)_x86_64) --dest $(@D) \
		-r layers/documents/requirements.txt -r layers/pictures/requirements.txt
	@touch $@

.tools/mcp-servers/.fetched: requirements/mcp-servers/package-lock.json requirements/mcp-servers/python.txt $(UV) | $(PROGRAMS)
	rm -rf $(@D) && mkdir -p $(@D) && cp requirements/mcp-servers/package*.json $(@D)
	cd $(@D) && PATH="$(CURDIR)/$(dir $(PROGRAMS))bin:$$PATH" && node "$$(command -v npm)" ci --silent --ignore-scripts --no-audit
	.tools/uv/bin/pip download --quiet --disable-pip-version-check --no-deps --require-hashes --only-binary=:all: \
		--python-version=3.13 $(foreach each,2_34 2_28 2_17,--platform=manylinux_$(each)_x86_64) --dest $(@D)/wheels \
		-r requirements/mcp-servers/python.txt
	@touch $@
