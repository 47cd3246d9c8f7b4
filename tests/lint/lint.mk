# FILES='lib/base/sort.c ...' checks the format of, and runs clang-tidy on, those files alone.

FILES ?= $(shell find $(wildcard include lib examples tests bindings) \
	-name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh')
C_FILES := $(filter %.c %.h %.cpp %.cu %.cuh,$(FILES))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c %.cpp,$(C_FILES)))
TYPED_PYTHON := $(shell find $(wildcard bindings examples) -name '*.py')

.PHONY: lint lint-c lint-format lint-levels lint-names lint-python format $(TIDY_TARGETS)

lint: lint-c lint-names lint-python ## Run clang-format, clang-tidy, ruff, mypy and the check of lib/'s levels

lint-c: lint-format lint-levels $(TIDY_TARGETS)

lint-format: | have-deps
	$(call say,FORMAT,) clang-format --dry-run --Werror $(C_FILES) </dev/null

lint-levels:
	$(call say,LEVELS,) awk -f tests/lint/levels.awk lib/*/*.[ch]

# The headers of lib/ must compile together, so that no name has two meanings. Those that are
# templates for a type are included by others.
lint-names: | have-deps
	$(call say,NAMES,) $(CC) $(TEST_FLAGS) -DFM_KERNEL_LEVEL=baseline -fsyntax-only -x c /dev/null \
		$(addprefix -include ,$(filter-out %_typed.h,$(wildcard lib/*/*.h)))

TIDY_FLAGS = $(if $(filter %.cpp,$*),-std=c++17 -Iinclude -Ilib -Itests,$(TEST_FLAGS) -DFM_KERNEL_LEVEL=baseline)

$(TIDY_TARGETS): tidy/%: | have-deps $(REGISTRIES)
	$(call say,TIDY,$*) clang-tidy --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics

lint-python: $(VENV)/ready
	$(VENV)/bin/ruff check -q .
	$(VENV)/bin/ruff format -q --check .
	$(if $(TYPED_PYTHON),$(VENV)/bin/mypy --strict --ignore-missing-imports $(TYPED_PYTHON))

format: $(VENV)/ready ## Reformat the sources
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format -q .
