# The C tests are one program, made of every tests/*/test_*.c. The Python tests drive the command
# and the package, and hold the oracles. SUITE=base/sort or PYTEST='-k peaks' runs a part.

VENV ?= .venv
UNIT := $(BUILD)/tests/unit
UNIT_SOURCES := $(wildcard tests/*/test_*.c tests/support/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
TEST_CFLAGS = $(call once,TEST_CFLAGS,$(PKG_CONFIG) --cflags check jansson | sed 's/-I/-isystem /g')
TEST_LIBS = $(call once,TEST_LIBS,$(PKG_CONFIG) --libs check jansson)
TEST_FLAGS = $(LIB_FLAGS) -Itests $(TEST_CFLAGS)
TEST_ENV = FM_ROOT=$(CURDIR) FM_BUILD=$(abspath $(BUILD)) $(if $(FM_CORPUS),FM_CORPUS=$(abspath $(FM_CORPUS)))

.PHONY: test test-c test-unit test-python sanitize sanitize-command sanitize-threads coverage

$(BUILD)/obj/tests/%.o: tests/%.c $(FLAGS_STAMP) | $(REGISTRIES)
	@mkdir -p $(@D)
	$(call say,CC,$<) $(COMPILE) $(TEST_FLAGS) -O1 $< -o $@

$(UNIT): $(UNIT_OBJECTS) $(STATIC)
	@mkdir -p $(@D)
	$(call say,LD,$@) $(LINK) $^ $(LIBS) $(TEST_LIBS) -o $@

$(VENV)/ready: tests/requirements.txt | have-deps
	@cmp -s $< $@ || { $(PYTHON) -m venv $(VENV) && $(VENV)/bin/pip install -q -r $< && cp $< $@; }

test: test-c test-python ## Run the tests; FM_CORPUS=DIR adds those on real data sets

test-c: test-unit ## Run the C tests alone

test-unit: $(UNIT) $(CLI)
	@$(TEST_ENV) $(if $(SUITE),CK_RUN_SUITE=$(SUITE)) $(RUN) $(UNIT)

test-python: all $(VENV)/ready ## Run the Python tests alone
	@$(TEST_ENV) $(VENV)/bin/python -m pytest -q -c tests/pytest.ini $(or $(PYTEST),tests)

SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all
ASAN := BUILD=$(BUILD)/asan CFLAGS='$(SANITIZER_FLAGS) -fsanitize=address,undefined'

sanitize: | have-deps ## Run the C tests under AddressSanitizer and UBSan
	@$(MAKE) $(ASAN) test-c

# A sanitizer's usual exit status is 1, which a test would take for a refusal.
sanitize-command: | have-deps ## Run the command's tests under AddressSanitizer and UBSan
	@ASAN_OPTIONS=exitcode=98 UBSAN_OPTIONS=exitcode=98 FM_SANITIZED=1 \
		$(MAKE) $(ASAN) test-python PYTEST='$(or $(PYTEST),tests/cli tests/memory)'

sanitize-threads: | have-deps ## Run the C tests under ThreadSanitizer
	@$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZER_FLAGS) -fsanitize=thread' test-c

COVERAGE := $(BUILD)/coverage
LEAST_COVERAGE := 90

# An instrumented library has more symbols, and needs more to link, so those tests are left out.
coverage: | have-deps ## Measure the share of lib/'s lines that the tests run (gcc); fail under 90%
	@mkdir -p $(COVERAGE) && find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) -j1 BUILD=$(COVERAGE) CFLAGS='-O0 --coverage' test \
		PYTEST='tests --ignore=tests/install -k "not library_exports"'
	@find $(COVERAGE)/obj -name '*.gcno' | xargs gcov --stdout 2>/dev/null | \
		awk -v least=$(LEAST_COVERAGE) -v missed=$(COVERAGE)/missed.txt -f tests/coverage.awk
