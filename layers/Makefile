# `sam build` calls build-CoreLayer, build-TelegramLayer and so on.
# On Windows make may have only cmd.exe, so a recipe has only plain commands, and Python has no version in its name.
ifeq ($(OS),Windows_NT)
DORMOUSE_PYTHON ?= python
else
DORMOUSE_PYTHON ?= python3.13
endif

build-%Layer:
	@"$(DORMOUSE_PYTHON)" build_layer.py $* "$(ARTIFACTS_DIR)"

# A function's own code, with bytecode, since Lambda cannot store any. SAM runs this in a copy of the function's folder.
build-%Function:
	@"$(DORMOUSE_PYTHON)" -c "import shutil, sys; shutil.copytree('.', sys.argv[1], ignore=shutil.ignore_patterns('__pycache__', '.*'), dirs_exist_ok=True)" "$(ARTIFACTS_DIR)"
	@"$(DORMOUSE_PYTHON)" -m compileall -q -d /var/task --invalidation-mode checked-hash "$(ARTIFACTS_DIR)"
