# Each tests/bench/bench_TOPIC.py times one feature beside the newest release of its peers, which
# requirements/TOPIC.txt lists. BENCH='coco masks' picks topics, and BENCH_ARGS is passed on.

BENCH ?= $(patsubst tests/bench/bench_%.py,%,$(wildcard tests/bench/bench_*.py))
BENCH_VENV ?= .venv-bench
BENCH_DRIVERS := $(patsubst tests/bench/%.c,$(BUILD)/bench/%,$(wildcard tests/bench/*.c))

.PHONY: bench bench-drivers

$(BENCH_DRIVERS): $(BUILD)/bench/%: tests/bench/%.c $(STATIC)
	@mkdir -p $(@D)
	$(call say,CC,$<) $(LINK) $(WARNINGS) $(LIB_FLAGS) -Itests $^ $(LIBS) -o $@

bench-drivers: $(BENCH_DRIVERS)

bench: all bench-drivers ## Time the library beside its peers; BENCH=TOPIC picks one
	@test -d $(BENCH_VENV) || $(PYTHON) -m venv $(BENCH_VENV)
	@$(BENCH_VENV)/bin/pip install -q --upgrade numpy \
		$(addprefix -r ,$(wildcard $(BENCH:%=tests/bench/requirements/%.txt)))
	@set -e; for topic in $(BENCH); do \
		$(TEST_ENV) $(BENCH_VENV)/bin/python tests/bench/bench_$$topic.py $(BENCH_ARGS); done
