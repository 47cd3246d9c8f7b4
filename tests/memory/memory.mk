# The command with an allocator that fails on request, for test_commands.py.

STARVED := $(BUILD)/tests/starved

.PHONY: test-memory

$(STARVED): $(CLI_OBJECTS) $(addprefix $(BUILD)/obj/tests/,memory/starve.o support/allocator.o) $(STATIC)
	@mkdir -p $(@D)
	$(call say,LD,$@) $(LINK) $^ $(LIBS) -o $@

test-python: $(STARVED)

test-memory: | have-deps ## Fail every allocation of every command in turn, where `test` takes a sample
	@FM_EVERY_ALLOCATION=1 $(MAKE) test-unit SUITE=memory/calls test-python PYTEST=tests/memory
