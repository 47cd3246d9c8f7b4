# `make test-frameworks` trains and runs real detectors, in an environment of its own of several
# gigabytes. It is no part of `make test`. The network is needed once, to set that environment up.
# FRAMEWORKS_RUNS=DIR keeps the trained models there, and reuses them.

FRAMEWORKS_VENV ?= .venv-frameworks
FRAMEWORKS_PYTHON := $(FRAMEWORKS_VENV)/bin/python
FRAMEWORKS_PIP := $(FRAMEWORKS_PYTHON) -m pip install -q
FETCH_DETR := import transformers; transformers.pipeline("object-detection", "facebook/detr-resnet-50")
OLD_ULTRALYTICS := $(FRAMEWORKS_VENV)/ultralytics-8.3
FRAMEWORKS_ENV = HF_HOME=$(abspath $(FRAMEWORKS_VENV))/huggingface HF_HUB_DISABLE_TELEMETRY=1

.PHONY: test-frameworks

$(FRAMEWORKS_VENV)/frameworks-ready: tests/frameworks/requirements.txt | have-deps
	@cmp -s $< $@ || { \
		{ test -x $(FRAMEWORKS_PYTHON) || $(PYTHON) -m venv $(FRAMEWORKS_VENV); } && \
		$(FRAMEWORKS_PIP) -r $< && \
		$(FRAMEWORKS_PIP) --no-deps --upgrade --target $(OLD_ULTRALYTICS) ultralytics==8.3.253 && \
		$(FRAMEWORKS_ENV) $(FRAMEWORKS_PYTHON) -c '$(FETCH_DETR)' && cp $< $@; }

test-frameworks: all examples $(FRAMEWORKS_VENV)/frameworks-ready ## Train and score real detectors (slow; installs PyTorch)
	@$(TEST_ENV) $(FRAMEWORKS_ENV) FM_OLD_ULTRALYTICS=$(abspath $(OLD_ULTRALYTICS)) \
		FM_RUNS=$(abspath $(FRAMEWORKS_RUNS)) \
		$(FRAMEWORKS_PYTHON) -m pytest -q -c tests/pytest.ini $(or $(PYTEST),tests/frameworks)
